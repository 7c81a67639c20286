import type { Vec2 } from "tickline";
import { CENTRED, firstPushed, withDeadZone } from "./stick.ts";

/** Indices in the standard gamepad mapping. */
const BUTTON = { south: 0, rightBumper: 5, rightTrigger: 7, up: 12, down: 13, left: 14, right: 15 };

export interface GamepadState {
  move: Vec2;
  aim: Vec2;
  action: boolean;
}

function connectedPads(): (Gamepad | null)[] {
  try {
    return [...navigator.getGamepads()];
  } catch {
    // Some browsers withhold gamepads over plain HTTP or in a frame.
    return [];
  }
}

/** All connected gamepads, as one. */
export function readGamepad(): GamepadState {
  const state: GamepadState = { move: CENTRED, aim: CENTRED, action: false };
  // Otherwise one pad would steer every window that is open side by side.
  if (!document.hasFocus()) return state;
  for (const pad of connectedPads()) {
    if (!pad) continue;
    const pressed = (index: number) => Number(pad.buttons[index]?.pressed ?? false);
    const stick = (axis: number) => withDeadZone(pad.axes[axis] ?? 0, pad.axes[axis + 1] ?? 0);
    const cross = { x: pressed(BUTTON.right) - pressed(BUTTON.left), y: pressed(BUTTON.down) - pressed(BUTTON.up) };
    state.move = firstPushed(state.move, stick(0), cross);
    state.aim = firstPushed(state.aim, stick(2));
    state.action ||= [BUTTON.south, BUTTON.rightBumper, BUTTON.rightTrigger].some(pressed);
  }
  return state;
}
