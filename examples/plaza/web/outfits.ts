import type { Avatar } from "./game.ts";

/** The only warm shirt: no other avatar wears red, orange or yellow. */
export const OWN_COLOUR = 0xff4b1f;

const SHIRTS = [0x2f7df6, 0x14b88a, 0x9257f0, 0x12b2dc, 0x58b52f, 0x4a51d8, 0xc455d9, 0x0e8f96];
const BOT_SHIRTS = [0x5f8fc4, 0x5aa9a0, 0x8b80c9, 0x6c7fa3, 0x78a877];
const SKINS = [0xffd9b8, 0xf0b98d, 0xd09466, 0xa26a44, 0x7a4c33];
const HAIR = [0x33252a, 0x6b3f24, 0xe3b65a, 0x1f2233, 0xa44f26, 0xd9d9e3, 0x4a3428];
const BOT_SHELL = 0xeef3fa;

export interface Outfit {
  shirt: number;
  skin: number;
  hair: number;
}

const pick = (colours: number[], index: number) => colours[index % colours.length];

export function outfit({ id, owner, mine }: Avatar): Outfit {
  if (owner === null) return { shirt: pick(BOT_SHIRTS, id), skin: BOT_SHELL, hair: pick(BOT_SHIRTS, id) };
  return { shirt: mine ? OWN_COLOUR : pick(SHIRTS, owner), skin: pick(SKINS, owner), hair: pick(HAIR, owner) };
}

/** The shirt's colour, lightened to be read on a dark panel. */
export function textColour(avatar: Avatar): string {
  const { shirt } = outfit(avatar);
  return `rgb(${[16, 8, 0].map((shift) => 102 + 0.6 * ((shirt >> shift) & 255)).join(" ")})`;
}
