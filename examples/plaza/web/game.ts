import type { Entity, Quat, Vec3 } from "tickline";
import { seatName } from "../../common/page.ts";

export type Avatar = Entity<{
  position: Vec3;
  rotation: Quat;
  animation: "idle" | "walk_west" | "walk_east" | "wave";
  name: string;
}>;

export interface Plaza {
  world: { avatars: Avatar[] };
  input: { move_x: number; move_y: number; wave: boolean };
  commands: { rename: { name: string }; say: { text: string }; crowd: { count: number } };
  messages: { chat: { speaker: number; name: string; text: string } };
}

/** Metres from the centre to each edge. */
export const HALF_WIDTH = 128;
export const MAX_PLAYERS = 256;
export const MAX_BOTS = 200;
export const MAX_NAME_BYTES = 32;
export const MAX_CHAT_BYTES = 240;

export function displayName({ name, owner }: Avatar): string {
  return name.trim() || (owner === null ? "Bot" : seatName(owner));
}

export function countBots(avatars: Avatar[]): number {
  return avatars.reduce((count, avatar) => count + Number(avatar.owner === null), 0);
}
