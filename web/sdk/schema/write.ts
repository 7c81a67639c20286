import { NO_SEAT } from "../abi.ts";
import { isFields, listOf, show, toUtf8 } from "../common.ts";
import { TicklineError } from "../types.ts";
import type { Field } from "./field.ts";

const QUATERNION_PARTS = ["x", "y", "z", "w"];

/**
 * - `input`: fields may be left out, and any number passes, for the core to clamp.
 * - `row`: the same, and unknown fields are passed over.
 * - `command`: every field must be there and in range.
 */
export type Purpose = "input" | "row" | "command";

/** Checks a user's object against a field, and writes it as values. On an error, some may have been written. */
export class Writer {
  constructor(
    private readonly values: Float64Array,
    private readonly purpose: Purpose,
  ) {}

  write(field: Field, value: unknown, at: number, path: string): void {
    if (value === undefined && this.purpose !== "command") return;
    if (field.kind === "struct" || field.kind === "table") this.writeStruct(field, value, at, path);
    else if (field.kind === "array") this.writeArray(field, value, at, path);
    else if (field.kind === "quaternion") this.writeQuaternion(value, at, path);
    else if (field.kind === "text") this.writeText(field, value, at, path);
    else this.values[at] = this.scalar(field, value, path);
  }

  private fail(message: string): never {
    throw new TicklineError(this.purpose === "command" ? "bad_command" : "bad_input", message);
  }

  private expected(what: string, value: unknown, path: string): never {
    this.fail(value === undefined ? `${path} is missing; give ${what}` : `${path} must be ${what}, not ${show(value)}`);
  }

  private writeStruct({ children }: Field, value: unknown, start: number, path: string): void {
    const known = () => listOf(children.map(({ name }) => name));
    if (!isFields(value)) this.expected(`an object (its fields: ${known()})`, value, path);
    for (const name of this.purpose === "row" ? [] : Object.keys(value)) {
      if (children.some((child) => child.name === name)) continue;
      this.fail(`${path} has no field ${show(name)}; it has ${known()}`);
    }
    let at = start;
    for (const child of children) {
      // A class's getters count, but not what every object inherits.
      const given = Object.hasOwn(value, child.name) || !(child.name in Object.prototype);
      this.write(child, given ? value[child.name] : undefined, at, `${path}.${child.name}`);
      at += child.size;
    }
  }

  private writeArray({ count, children: [element] }: Field, value: unknown, at: number, path: string): void {
    const items = (Array.isArray(value) || ArrayBuffer.isView(value) ? value : null) as ArrayLike<unknown> | null;
    if (items?.length !== count) this.expected(`an array of ${count}`, value, path);
    for (let i = 0; i < count; i++) this.write(element, items[i], at + i * element.size, `${path}[${i}]`);
  }

  private writeQuaternion(value: unknown, at: number, path: string): void {
    if (!isFields(value)) this.expected("a quaternion { x, y, z, w }", value, path);
    for (const [index, part] of QUATERNION_PARTS.entries()) {
      this.values[at + index] = this.number(value[part], `${path}.${part}`);
    }
  }

  private writeText({ count, size }: Field, value: unknown, at: number, path: string): void {
    if (typeof value !== "string") this.expected("a string", value, path);
    const bytes = toUtf8(value);
    if (bytes.length > count) this.fail(`${path} takes ${bytes.length} bytes as UTF-8, and the limit is ${count}`);
    if (bytes.includes(0)) this.fail(`${path} must not contain the character U+0000`);
    this.values.fill(0, at, at + size);
    for (const [index, byte] of bytes.entries()) this.values[at + (index >> 2)] += byte * 256 ** (index & 3);
  }

  private scalar(field: Field, value: unknown, path: string): number {
    switch (field.kind) {
      case "boolean":
        return typeof value === "boolean" ? Number(value) : this.expected("true or false", value, path);
      case "enum": {
        const index = field.names.indexOf(value as string);
        return index >= 0 ? index : this.expected(`one of ${listOf(field.names)}`, value, path);
      }
      case "seat":
        return value === null ? NO_SEAT : this.label(value, NO_SEAT - 1, "a seat or null", path);
      case "entity":
        return value === null ? 0 : this.label(value, 0xffffffff, "an entity's id or null", path);
      case "angle":
        return this.number(value, path);
      default:
        return this.ranged(field, this.number(value, path), path);
    }
  }

  private label(value: unknown, max: number, what: string, path: string): number {
    const fits = typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= max;
    return fits ? value : this.expected(what, value, path);
  }

  private number(value: unknown, path: string): number {
    if (typeof value !== "number") this.expected("a number", value, path);
    if (this.purpose === "command" && !Number.isFinite(value)) this.expected("a finite number", value, path);
    return value;
  }

  private ranged({ kind, min, max, step }: Field, value: number, path: string): number {
    if (this.purpose !== "command") return value;
    const whole = kind === "integer";
    // The ends are multiples of the step, so the range that the game wrote may be up to half a step wider.
    if (value >= min - step / 2 && value <= max + step / 2 && (!whole || Number.isInteger(value))) return value;
    this.expected(`a ${whole ? "whole " : ""}number from ${min} to ${max}`, value, path);
  }
}
