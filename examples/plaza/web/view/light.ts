import { ColorManagement, Vector3 } from "three";

// Colours are used as written. The look is tuned by eye, and a software renderer is spared a power per pixel.
ColorManagement.enabled = false;

export const HAZE = 0xfbdcc4;
export const FOG_NEAR = 40;
export const FOG_FAR = 380;

/** Towards the sun: behind the camera's left shoulder, so that faces are lit. */
export const SUN = new Vector3(-0.62, 0.62, 0.48).normalize();
export const SUNLIGHT = new Vector3(0.52, 0.42, 0.26);
export const SKYLIGHT = new Vector3(0.62, 0.64, 0.78);

export function glsl({ x, y, z }: Vector3): string {
  return `vec3(${x.toFixed(4)}, ${y.toFixed(4)}, ${z.toFixed(4)})`;
}
