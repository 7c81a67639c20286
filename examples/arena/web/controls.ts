import type { Vec2 } from "tickline";
import { byId } from "../../common/dom.ts";
import { readGamepad } from "../../common/gamepad.ts";
import { Keyboard } from "../../common/keyboard.ts";
import { PointerButton } from "../../common/pointer-button.ts";
import { firstPushed, isPushed, toMove } from "../../common/stick.ts";
import { TouchStick } from "../../common/touch-stick.ts";
import type { Arena, Ship } from "./game.ts";
import type { Viewport } from "./view/viewport.ts";

/** A touch stick aims when nudged, and fires when pushed this far. */
const FIRING_PUSH = 0.6;

export function createControls(viewport: Viewport): (ship: Ship | undefined) => Arena["input"] {
  const keyboard = new Keyboard();
  const moveStick = new TouchStick(byId("move-stick"));
  const aimStick = new TouchStick(byId("aim-stick"));
  const trigger = new PointerButton(viewport.canvas);

  let cursor: Vec2 | null = null;
  const track = ({ clientX, clientY, target }: PointerEvent) => {
    const onStick = target instanceof Element && target.closest(".stick-zone");
    cursor = onStick ? null : { x: clientX, y: clientY };
  };
  addEventListener("pointermove", track);
  addEventListener("pointerdown", track);

  return (ship) => {
    const pad = readGamepad();
    // A mouse left lying must not pull the aim back when a stick is let go.
    if (isPushed(pad.move) || isPushed(pad.aim)) cursor = null;
    const move = viewport.toWorldDirection(firstPushed(keyboard.direction(), moveStick.value, pad.move));
    let aim = viewport.toWorldDirection(firstPushed(aimStick.value, pad.aim));
    if (cursor && ship) {
      const target = viewport.toWorldPoint(cursor);
      aim = { x: target.x - ship.position.x, y: target.y - ship.position.y };
    }
    const pushed = Math.hypot(aimStick.value.x, aimStick.value.y) > FIRING_PUSH;
    const fire = trigger.read() || keyboard.isDown("Space") || pad.action || pushed;
    keyboard.endFrame();
    return { ...toMove(move), aim: Math.atan2(aim.y, aim.x), aiming: isPushed(aim), fire };
  };
}
