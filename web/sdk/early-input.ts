import { type Fields, isFields, report } from "./common.ts";

/** Deeper than any schema; it ends the copying of an object that contains itself. */
const MAX_DEPTH = 32;

function merge(kept: unknown, change: unknown, depth: number): unknown {
  if (depth > MAX_DEPTH || ArrayBuffer.isView(change)) return change;
  if (Array.isArray(change)) return change.map((item) => merge(undefined, item, depth + 1));
  if (!isFields(change) || Object.getPrototypeOf(change) !== Object.prototype)
    return change === undefined ? kept : change;
  const merged: Fields = Object.assign(Object.create(null), isFields(kept) ? kept : {});
  for (const [name, value] of Object.entries(change)) merged[name] = merge(merged[name], value, depth + 1);
  return merged;
}

/** Controls that were set before there was a schema to check them against. */
export class EarlyInput {
  private fields: Fields = Object.create(null);

  add(change: Fields): void {
    for (const [name, value] of Object.entries(change)) this.fields[name] = merge(this.fields[name], value, 0);
  }

  /** Field by field, so that a wrong one costs no other. Its caller is long gone, so the error is only reported. */
  flush(apply: (change: Fields) => void): void {
    const entries = Object.entries(this.fields);
    this.fields = Object.create(null);
    for (const [name, value] of entries) {
      try {
        apply({ [name]: value });
      } catch (error) {
        report(error);
      }
    }
  }
}
