// Math.sin and its like may differ in the last bit between engines. These use only + - * / % and sqrt, which are
// exactly specified, so every machine gets the same bits. Changing one would change every game that uses it.

const HALF_PI = Math.PI / 2;
/** π/2 and ln 2 in parts, whose products with a small whole number are exact. */
const HALF_PI_PARTS = [1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21];
const LN2_PARTS = [0.6931471803691238, 1.9082149292705877e-10];

const scratch = new DataView(new ArrayBuffer(8));

/** From -1022 to 1023. */
function powerOfTwo(exponent: number): number {
  scratch.setUint32(0, (exponent + 1023) << 20);
  scratch.setUint32(4, 0);
  return scratch.getFloat64(0);
}

/** sin(x + quarters * π/2). */
function wave(x: number, quarters: number): number {
  const angle = Math.abs(x) > 1e6 ? x % (2 * Math.PI) : x;
  const turns = Math.round(angle / HALF_PI);
  const rest = turns === 0 ? angle : HALF_PI_PARTS.reduce((left, part) => left - turns * part, angle);
  const quadrant = (turns + quarters) & 3;
  const isSine = quadrant % 2 === 0;
  let sum = 1;
  for (let n = isSine ? 19 : 18; n > 1; n -= 2) sum = 1 - (sum * rest * rest) / (n * (n - 1));
  const value = isSine ? rest * sum : sum;
  return quadrant < 2 ? value : -value;
}

/** x + x * square / 3 + x * square² / 5 + …, for a `square` within ±0.04. */
function oddSeries(x: number, square: number): number {
  let sum = 0;
  for (let n = 25; n > 0; n -= 2) sum = 1 / n + square * sum;
  return x * sum;
}

export const sin = (x: number): number => wave(x, 0);
export const cos = (x: number): number => wave(x, 1);
export const tan = (x: number): number => sin(x) / cos(x);

export function atan(x: number): number {
  if (Math.abs(x) > 1) return Math.sign(x) * HALF_PI - atan(1 / x);
  const half = x / (1 + Math.sqrt(1 + x * x));
  const quarter = half / (1 + Math.sqrt(1 + half * half));
  return 4 * oddSeries(quarter, -quarter * quarter);
}

export function atan2(y: number, x: number): number {
  const isNegative = (value: number) => value < 0 || Object.is(value, -0);
  const [rise, run] = [Math.abs(y), Math.abs(x)];
  const acute = rise === run ? Math.sign(rise) * (HALF_PI / 2) : atan(rise / run);
  const angle = isNegative(x) ? Math.PI - acute : acute;
  return isNegative(y) ? -angle : angle;
}

export const asin = (x: number): number => atan2(x, Math.sqrt((1 - x) * (1 + x)));
export const acos = (x: number): number => atan2(Math.sqrt((1 - x) * (1 + x)), x);

/** For sides within 1e±150, whose squares a number can hold. */
export const hypot = (x: number, y: number, z = 0): number => Math.sqrt(x * x + y * y + z * z);

export function exp(x: number): number {
  const within = Math.min(Math.max(x, -750), 750);
  const doublings = Math.round(within / Math.LN2);
  const rest = within - doublings * LN2_PARTS[0] - doublings * LN2_PARTS[1];
  let sum = 1;
  for (let n = 14; n > 0; n--) sum = 1 + (sum * rest) / n;
  return sum * powerOfTwo(doublings >> 1) * powerOfTwo(doublings - (doublings >> 1));
}

export function log(x: number): number {
  if (x === 0) return Number.NEGATIVE_INFINITY;
  if (!(x > 0)) return Number.NaN;
  if (x === Number.POSITIVE_INFINITY) return x;
  if (x < 1e-300) return log(x * powerOfTwo(128)) - 128 * Math.LN2;
  scratch.setFloat64(0, x);
  const exponent = (scratch.getUint32(0) >>> 20) - 1023;
  const mantissa = x / powerOfTwo(exponent);
  const [near, doublings] = mantissa > Math.SQRT2 ? [mantissa / 2, exponent + 1] : [mantissa, exponent];
  const ratio = (near - 1) / (near + 1);
  return doublings * LN2_PARTS[0] + (2 * oddSeries(ratio, ratio * ratio) + doublings * LN2_PARTS[1]);
}

/** In place of `**`, which may differ between engines too. */
export function pow(base: number, exponent: number): number {
  if (!Number.isSafeInteger(exponent)) return exp(exponent * log(base));
  let product = 1;
  for (let left = Math.abs(exponent), square = base; left > 0; left = Math.floor(left / 2), square *= square) {
    if (left % 2 === 1) product *= square;
  }
  return exponent < 0 ? 1 / product : product;
}
