export const TAU = 2 * Math.PI;

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

/** Eases towards a target at the same pace whatever the frame rate. */
export function approach(value: number, target: number, perSecond: number, seconds: number): number {
  return target + (value - target) * Math.exp(-perSecond * seconds);
}
