import type { Vec2 } from "tickline";

export const CENTRED: Readonly<Vec2> = { x: 0, y: 0 };
const DEAD_ZONE = 0.22;

export function isPushed(stick: Vec2): boolean {
  return stick.x !== 0 || stick.y !== 0;
}

export function withDeadZone(x: number, y: number): Vec2 {
  return Math.hypot(x, y) < DEAD_ZONE ? CENTRED : { x, y };
}

/** The first device in use wins. */
export function firstPushed(...sticks: Vec2[]): Vec2 {
  return sticks.find(isPushed) ?? CENTRED;
}

/** A stick as both games' inputs have it. */
export function toMove(stick: Vec2): { move_x: number; move_y: number } {
  const scale = 127 / Math.max(1, Math.hypot(stick.x, stick.y));
  return { move_x: Math.round(stick.x * scale), move_y: Math.round(stick.y * scale) };
}
