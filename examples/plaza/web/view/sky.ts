import { BackSide, Color, Mesh, MeshBasicMaterial, SphereGeometry } from "three";
import { HAZE } from "./light.ts";
import { paintVertices } from "./model.ts";

const RADIUS = 800;

/** A dome, to be kept centred on the camera. It stops just below the horizon, where the ground takes over. */
export function createSky(): Mesh {
  const dome = new SphereGeometry(RADIUS, 16, 24, 0, 2 * Math.PI, 0, 0.52 * Math.PI);
  const blue = new Color(0x6fb0ec);
  paintVertices(dome, (position) => new Color(HAZE).lerp(blue, 1 - Math.exp((-9 * Math.max(0, position.y)) / RADIUS)));
  const material = new MeshBasicMaterial({ vertexColors: true, side: BackSide, fog: false, depthTest: false });
  const sky = new Mesh(dome, material);
  sky.renderOrder = -3;
  return sky;
}
