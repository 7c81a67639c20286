import { byId } from "../../common/dom.ts";
import { readGamepad } from "../../common/gamepad.ts";
import { Keyboard } from "../../common/keyboard.ts";
import { PointerButton } from "../../common/pointer-button.ts";
import { firstPushed, toMove } from "../../common/stick.ts";
import { TouchStick } from "../../common/touch-stick.ts";
import type { Plaza } from "./game.ts";

/** A tap lasts long enough to be seen as a wave. */
const SHORTEST_WAVE_MS = 900;

/** The camera never turns, so right on the screen is +x and down is +z. */
export function createControls(): () => Plaza["input"] {
  const keyboard = new Keyboard();
  const stick = new TouchStick(byId("move-stick"));
  const waveButton = new PointerButton(byId("wave"));
  let wasPressed = false;
  let waveUntil = 0;

  return () => {
    const pad = readGamepad();
    const move = toMove(firstPushed(keyboard.direction(), stick.value, pad.move));
    const pressed = waveButton.read() || keyboard.isDown("Space", "KeyE") || pad.action;
    keyboard.endFrame();
    if (pressed && !wasPressed) waveUntil = performance.now() + SHORTEST_WAVE_MS;
    wasPressed = pressed;
    return { ...move, wave: pressed || performance.now() < waveUntil };
  };
}
