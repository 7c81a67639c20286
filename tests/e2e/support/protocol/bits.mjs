// The notation of docs/protocol.md. This folder follows the docs alone, and shares no code with the engine or web/.

export const bitsFor = (x) => (x === 0 ? 0 : x.toString(2).length);
export const signed = (x) => (x % 2 === 0 ? x / 2 : -(x + 1) / 2);
export const modulo = (x, size) => ((x % size) + size) % size;
export const widen = (low, near) => near - 32768 + modulo(low - (near - 32768), 65536);
export const round = (x) => Math.trunc(x < 0 ? x - 0.5 : x + 0.5);
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

export class Reader {
  #data;
  #at = 0;

  constructor(data) {
    this.#data = data;
  }

  get left() {
    return this.#data.length * 8 - this.#at;
  }

  u(n) {
    if (n > this.left) throw new Error("the packet is cut short");
    let value = 0;
    for (let i = 0; i < n; i++, this.#at++) value += ((this.#data[this.#at >> 3] >> (this.#at & 7)) & 1) * 2 ** i;
    return value;
  }

  flag() {
    return this.u(1) === 1;
  }

  /** A varint that may need all 64 bits, as a BigInt. */
  wideVarint() {
    let value = 0n;
    for (let shift = 0n; shift < 64n; shift += 7n) {
      const group = this.u(8);
      value |= BigInt(group & 127) << shift;
      if (group < 128) return value;
    }
    throw new Error("a varint is over 64 bits");
  }

  varint() {
    return Number(this.wideVarint());
  }

  golomb(k) {
    let z = 0;
    while (!this.flag()) z++;
    return 2 ** (z + k) + this.u(z + k) - 2 ** k;
  }

  bytes(n) {
    return Buffer.from(times(n, () => this.u(8)));
  }

  blob() {
    return this.bytes(this.varint());
  }

  text() {
    return this.blob().toString("utf8");
  }

  ticks() {
    return signed(this.varint()) / 256;
  }

  /** Whether all that is left is a last byte's filling of `bit`. */
  onlyFilling(bit) {
    const { left } = this;
    return left < 8 && this.#data.at(-1) >> (8 - left) === bit * (2 ** left - 1);
  }
}

export class Writer {
  #bits = [];

  u(n, value) {
    for (let i = 0; i < n; i++) this.#bits.push(Math.floor(value / 2 ** i) % 2);
    return this;
  }

  flag(value) {
    return this.u(1, value ? 1 : 0);
  }

  varint(value) {
    let rest = BigInt(value);
    for (; rest > 127n; rest >>= 7n) this.u(8, Number(rest & 127n) + 128);
    return this.u(8, Number(rest));
  }

  golomb(k, value) {
    const width = bitsFor(value + 2 ** k) - 1;
    return this.u(width - k, 0)
      .flag(true)
      .u(width, value + 2 ** k - 2 ** width);
  }

  bytes(data) {
    for (const byte of data) this.u(8, byte);
    return this;
  }

  text(value) {
    return this.varint(Buffer.byteLength(value)).bytes(Buffer.from(value));
  }

  finish() {
    const data = Buffer.alloc(Math.ceil(this.#bits.length / 8));
    for (const [at, bit] of this.#bits.entries()) data[at >> 3] |= bit << (at & 7);
    return data;
  }
}
