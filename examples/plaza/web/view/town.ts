import {
  BoxGeometry,
  type BufferGeometry,
  CircleGeometry,
  ConeGeometry,
  CylinderGeometry,
  Group,
  IcosahedronGeometry,
  type Mesh,
  PlaneGeometry,
} from "three";
import { HALF_WIDTH } from "../game.ts";
import { Model } from "./model.ts";
import { type Random, seededRandom } from "./random.ts";

const WALLS = [0xf6c98a, 0xee9c80, 0xfaebd2, 0x8fc4c4, 0xe8b0b4, 0xf3d9a4, 0xa5b8dc];
const ROOFS = [0xc4573f, 0xb04a3c, 0x56688c, 0xd1714a];
const LEAVES = [0x5fa851, 0x7dbb58, 0x4b9858, 0xf5a3bd];
const GLASS = 0x4a5f8a;
const TRIM = 0xfff4e0;
const STOREY = 4;
const FRONT = HALF_WIDTH + 12;

/** Adds a shape to one side of the square, in that side's frame: the plaza lies towards +z. */
type Add = (shape: BufferGeometry, colour: number) => void;

const box = (width: number, height: number, depth: number) =>
  new BoxGeometry(width, height, depth).translate(0, height / 2, 0);

const pyramid = (width: number, height: number, depth: number) =>
  new ConeGeometry(Math.SQRT1_2, 1, 4, 1, true)
    .rotateY(Math.PI / 4)
    .translate(0, 0.5, 0)
    .scale(width, height, depth);

function house(add: Add, random: Random, x: number, width: number): void {
  const storeys = random.pick([2, 3, 3, 4]);
  const height = storeys * STOREY + 1;
  add(box(width, height, 12).translate(x, 0, -FRONT - 6), random.pick(WALLS));
  add(pyramid(width + 1.4, random.between(4, 7), 13.4).translate(x, height, -FRONT - 6), random.pick(ROOFS));
  add(new PlaneGeometry(width, 0.5).translate(x, STOREY + 0.2, 0.2 - FRONT), TRIM);
  for (const column of [-0.3, 0, 0.3]) {
    for (let storey = 0; storey < storeys; storey++) {
      const pane = storey === 0 ? new PlaneGeometry(2.2, 3.2) : new PlaneGeometry(1.4, 2.1);
      const y = storey === 0 ? 1.6 : storey * STOREY + 2.4;
      add(pane.translate(x + column * width, y, 0.2 - FRONT), random.pick([GLASS, GLASS, GLASS, 0xffe9a6]));
    }
  }
}

function clockTower(add: Add): void {
  const z = -FRONT - 2;
  add(box(9, 22, 9).translate(0, 0, z), 0xeeb68c);
  add(box(10.4, 8, 10.4).translate(0, 22, z), TRIM);
  add(pyramid(12, 9, 12).translate(0, 30, z), 0x4c9c98);
  add(new CircleGeometry(3, 16).translate(0, 26, z + 5.4), GLASS);
  for (const [length, angle] of [
    [2.6, -1],
    [1.8, 1],
  ]) {
    add(
      new PlaneGeometry(0.4, length)
        .translate(0, length / 2, 0)
        .rotateZ(angle)
        .translate(0, 26, z + 5.6),
      TRIM,
    );
  }
}

function tree(add: Add, random: Random, x: number): void {
  const z = -HALF_WIDTH - 5.5;
  const radius = random.between(2.2, 3.1);
  add(new CylinderGeometry(0.25, 0.4, 3.4, 4, 1, true).translate(x, 1.7, z), 0x7d5940);
  add(new IcosahedronGeometry(radius).rotateY(x).translate(x, radius + 2.2, z), random.pick(LEAVES));
}

function side(quarterTurns: number, random: Random): Mesh {
  const model = new Model();
  const add: Add = (shape, colour) => model.add(shape.rotateY((quarterTurns * Math.PI) / 2), colour);
  add(box(2 * HALF_WIDTH + 4, 1.1, 1.2).translate(0, 0, -HALF_WIDTH - 1.5), 0x589a52);
  // The camera looks in over the south side, where anything tall would block its view.
  if (quarterTurns === 2) return model.build();
  for (let x = -HALF_WIDTH + 2; x < HALF_WIDTH; x += 12) tree(add, random, x);
  for (let x = -FRONT; x < FRONT; ) {
    const width = random.between(10, 15);
    house(add, random, x + width / 2, width);
    x += width;
  }
  if (quarterTurns === 0) clockTower(add);
  return model.build();
}

/** The hedge, trees and houses round the square: a mesh for each side, so that those out of sight are culled. */
export function createTown(): Group {
  const random = seededRandom(1618033);
  return new Group().add(...[0, 1, 2, 3].map((quarterTurns) => side(quarterTurns, random)));
}
