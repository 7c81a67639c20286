import {
  BoxGeometry,
  BufferAttribute,
  type BufferGeometry,
  CapsuleGeometry,
  CylinderGeometry,
  SphereGeometry,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

/** What a vertex moves with, and what colours it. The shader reads both. */
export const Limb = { body: 0, leg: 1, arm: 2, head: 3 } as const;
export const Paint = { shirt: 0, skin: 1, hair: 2, trousers: 3, eyes: 4, shoes: 5 } as const;

export const HIP_HEIGHT = 0.72;
export const SHOULDER = { x: 0.42, y: 1.36 };
export const FIGURE_HEIGHT = 2.5;
const HEAD_HEIGHT = 1.93;
/** The simple head is tilted with its hair, so that their facets line up and neither pokes through. */
const HAIR_TILT = -0.55;

/** `side` is +1 for the figure's left, -1 for its right. */
function part(shape: BufferGeometry, limb: number, paint: number, side = 0): BufferGeometry {
  const tags = new Float32Array(shape.getAttribute("position").count * 3);
  for (let index = 0; index < tags.length; index += 3) tags.set([limb, paint, side], index);
  return shape.deleteAttribute("uv").setAttribute("part", new BufferAttribute(tags, 3));
}

const hair = (around: number, down: number) =>
  new SphereGeometry(0.54, around, down, 0, 2 * Math.PI, 0, 1.62)
    .rotateX(HAIR_TILT)
    .translate(0, HEAD_HEIGHT + 0.02, 0);

/** A character with its feet at the origin, facing +z. */
export function detailedFigure(): BufferGeometry {
  const parts = [
    part(new CapsuleGeometry(0.37, 0.3, 3, 10).scale(1, 1, 0.82).translate(0, 1.06, 0), Limb.body, Paint.shirt),
    part(new SphereGeometry(0.5, 12, 8).translate(0, HEAD_HEIGHT, 0), Limb.head, Paint.skin),
    part(hair(12, 4), Limb.head, Paint.hair),
  ];
  for (const side of [-1, 1]) {
    const eye = new SphereGeometry(0.065, 5, 3).scale(1, 1.5, 0.7).translate(side * 0.18, HEAD_HEIGHT + 0.02, 0.46);
    const sleeve = new CapsuleGeometry(0.125, 0.36, 2, 6).translate(side * SHOULDER.x, SHOULDER.y - 0.2, 0);
    const hand = new SphereGeometry(0.14, 6, 4).translate(side * SHOULDER.x, SHOULDER.y - 0.56, 0);
    const leg = new CylinderGeometry(0.16, 0.13, 0.68, 6, 1, true).translate(side * 0.17, 0.46, 0);
    const shoe = new SphereGeometry(0.16, 6, 4).scale(1, 0.75, 1.5).translate(side * 0.17, 0.11, 0.06);
    parts.push(
      part(eye, Limb.head, Paint.eyes),
      part(sleeve, Limb.arm, Paint.shirt, side),
      part(hand, Limb.arm, Paint.skin, side),
      part(leg, Limb.leg, Paint.trousers, side),
      part(shoe, Limb.leg, Paint.shoes, side),
    );
  }
  return mergeGeometries(parts);
}

/** The same outline in a fraction of the triangles, for the distance and for shadows. */
export function simpleFigure(): BufferGeometry {
  const parts = [
    part(new CylinderGeometry(0.3, 0.38, 0.92, 5, 1, true).translate(0, 1.06, 0), Limb.body, Paint.shirt),
    part(new SphereGeometry(0.48, 7, 4).rotateX(HAIR_TILT).translate(0, HEAD_HEIGHT, 0), Limb.head, Paint.skin),
    part(hair(7, 2), Limb.head, Paint.hair),
  ];
  for (const side of [-1, 1]) {
    const arm = new BoxGeometry(0.22, 0.72, 0.22).translate(side * SHOULDER.x, SHOULDER.y - 0.3, 0);
    const leg = new CylinderGeometry(0.17, 0.15, 0.76, 4, 1, true).translate(side * 0.17, 0.38, 0);
    parts.push(part(arm, Limb.arm, Paint.shirt, side), part(leg, Limb.leg, Paint.trousers, side));
  }
  return mergeGeometries(parts);
}
