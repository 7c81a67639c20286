import { type Fields, isFields, listOf, show } from "../common.ts";
import { TicklineError } from "../types.ts";

const MAX_BYTES = 256;
const LARGEST = 2 ** 30;

export interface Control {
  name: string;
  isBoolean: boolean;
  once: boolean;
  min: number;
  count: number;
  rest: number;
  firstBit: number;
  bits: number;
}

function rangeOf(name: string, kind: unknown): [min: number, max: number, once: boolean] {
  if (kind === "boolean" || kind === "once") return [0, 1, kind === "once"];
  const [min, max, once, ...more] = Array.isArray(kind) ? kind : [];
  const ends = [min, max].every((end) => Number.isInteger(end) && Math.abs(end) <= LARGEST);
  if (ends && min < max && (once === undefined || once === "once") && more.length === 0) return [min, max, !!once];
  const kinds = '"boolean", "once", [min, max] or [min, max, "once"], with whole numbers in order within ±2^30';
  throw new TicklineError("bad_game", `${show(name)} in inputs must be ${kinds}`);
}

function writeBits(bytes: Uint8Array, { firstBit, bits }: Control, code: number): void {
  for (let bit = 0; bit < bits; bit++) bytes[(firstBit + bit) >> 3] |= ((code >>> bit) & 1) << ((firstBit + bit) & 7);
}

/** A game's controls as bytes: each in its own width, counted round from its resting value, so that zeros are rest. */
export class InputFormat {
  readonly controls: Control[] = [];
  /** The bits that may be repeated when an input is missing. */
  readonly repeatMask: Uint8Array;

  constructor(kinds: Fields) {
    let firstBit = 0;
    for (const [name, kind] of Object.entries(kinds)) {
      const [min, max, once] = rangeOf(name, kind);
      const bits = 32 - Math.clz32(max - min);
      const rest = Math.min(Math.max(0, min), max);
      const isBoolean = typeof kind === "string";
      this.controls.push({ name, isBoolean, once, min, count: max - min + 1, rest, firstBit, bits });
      firstBit += bits;
    }
    if (firstBit > 8 * MAX_BYTES) {
      throw new TicklineError("bad_game", `the inputs take ${firstBit} bits, and the limit is ${8 * MAX_BYTES}`);
    }
    this.repeatMask = new Uint8Array(Math.max(1, Math.ceil(firstBit / 8)));
    for (const control of this.controls) if (!control.once) writeBits(this.repeatMask, control, -1);
  }

  /** One for each control. */
  restingValues(): number[] {
    return this.controls.map(({ rest }) => rest);
  }

  /** Gives the values with a change made. Numbers are rounded and clamped. */
  change(values: number[], change: unknown): number[] {
    if (!isFields(change)) throw new TicklineError("bad_input", `input must be an object, not ${show(change)}`);
    const changed = [...values];
    for (const [name, value] of Object.entries(change)) {
      const index = this.controls.findIndex((control) => control.name === name);
      if (index < 0) {
        const known = listOf(this.controls.map((control) => control.name));
        throw new TicklineError("bad_input", `input has no field ${show(name)}; it has ${known}`);
      }
      if (value === undefined) continue;
      const { isBoolean, min, count } = this.controls[index];
      if (typeof value !== (isBoolean ? "boolean" : "number")) {
        const wanted = isBoolean ? "true or false" : "a number";
        throw new TicklineError("bad_input", `input.${name} must be ${wanted}, not ${show(value)}`);
      }
      changed[index] = Math.min(Math.max(Math.round(Number(value)) || 0, min), min + count - 1);
    }
    return changed;
  }

  write(values: number[]): Uint8Array {
    const bytes = new Uint8Array(this.repeatMask.length);
    for (const [index, control] of this.controls.entries()) {
      writeBits(bytes, control, (values[index] - control.rest + control.count) % control.count);
    }
    return bytes;
  }

  /** The bytes may be anything. A value out of range counts as rest. */
  read(bytes: Uint8Array, at = 0): Record<string, number | boolean> {
    const entries = this.controls.map(({ name, isBoolean, min, count, rest, firstBit, bits }) => {
      let code = 0;
      for (let bit = firstBit + bits - 1; bit >= firstBit; bit--) {
        code = 2 * code + ((bytes[at + (bit >> 3)] >> (bit & 7)) & 1);
      }
      const value = code < count ? min + ((code + rest - min) % count) : rest;
      return [name, isBoolean ? value === 1 : value];
    });
    return Object.fromEntries(entries);
  }
}
