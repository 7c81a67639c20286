import type { Random } from "./types.ts";

const WORD = 2 ** 32;

/** sfc32, whose four words are `words`. Changing it would change every game. */
export class SeededRandom {
  words: number[];

  constructor(seed: bigint) {
    this.words = [0, Number(BigInt.asIntN(32, seed)), Number(BigInt.asIntN(32, seed >> 32n)), 1];
    for (let round = 0; round < 12; round++) this.next();
  }

  /** Its functions work when taken apart. */
  readonly source: Random = {
    number: () => this.next() / WORD,
    integer: (min, max) => {
      if (!Number.isInteger(min) || !Number.isInteger(max) || min > max || max - min >= WORD) {
        throw new RangeError(`random.integer needs whole numbers in order, under 2^32 apart, not ${min} and ${max}`);
      }
      return min + Math.floor((this.next() / WORD) * (max - min + 1));
    },
    pick: (items) => {
      if (items.length === 0) throw new RangeError("random.pick needs at least one item");
      return items[this.source.integer(0, items.length - 1)];
    },
  };

  private next(): number {
    const [a, b, c, count] = this.words;
    const result = (a + b + count) | 0;
    this.words = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + result) | 0, (count + 1) | 0];
    return result >>> 0;
  }
}
