import type { Entity, Vec2 } from "tickline";
import { seatName } from "../../common/page.ts";

export type Ship = Entity<{
  position: Vec2;
  aim: number;
  health: number;
  score: number;
  cooldown: number;
  /** Ticks left; above 0 while dead. */
  respawn: number;
}>;

export type Beam = Entity<{ from: Vec2; to: Vec2; life: number; hit: boolean }>;

export interface Pillar {
  centre: Vec2;
  radius: number;
}

export interface Arena {
  world: { ships: Ship[]; beams: Beam[]; pillars: Pillar[] };
  input: { move_x: number; move_y: number; aim: number; aiming: boolean; fire: boolean };
  commands: Record<never, never>;
  messages: Record<never, never>;
}

export const SHIP_RADIUS = 0.7;
/** Metres from the middle to where ships' hulls stop. */
export const WALL: Vec2 = { x: 24, y: 14 };
export const MAX_HEALTH = 3;
export const BEAM_TICKS = 8;

export function shipName({ mine, owner }: Ship): string {
  return mine ? "You" : seatName(owner ?? 0);
}

/** Only the player's own is orange; the others are spread from green to pink. */
export function colourOf({ mine, owner }: Ship | Beam): string {
  return mine ? "#ff8347" : `hsl(${110 + ((75 + (owner ?? 0) * 83) % 215)} 90% 66%)`;
}
