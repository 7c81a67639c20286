import { NO_SEAT } from "../abi.ts";
import { type Fields, fromUtf8 } from "../common.ts";
import type { Field } from "./field.ts";

// Readers are closures made once for each field, since a page's content security policy may forbid generated code.

/** `slot` tells apart the places that share a reader, such as a table's rows. */
export type Reader<T = unknown> = (values: Float64Array, at: number, slot: number) => T;
export type RowReader = (values: Float64Array, at: number, id: number, owner: number, seat: number | null) => Fields;

/** Decodes a text only when its values have changed. */
function textReader(size: number): Reader<string> {
  const known = new Map<number, { words: Float64Array; text: string }>();
  return (values, at, slot) => {
    if (values[at] === 0) return "";
    const last = known.get(slot);
    let same = 0;
    while (last && same < size && last.words[same] === values[at + same]) same++;
    if (last && same === size) return last.text;
    const words = values.slice(at, at + size);
    const bytes = Uint8Array.from({ length: 4 * size }, (_, index) => words[index >> 2] >>> (8 * (index & 3)));
    const end = bytes.indexOf(0);
    const text = fromUtf8(end < 0 ? bytes : bytes.subarray(0, end));
    known.set(slot, { words, text });
    return text;
  };
}

/** Vectors are most of a world, and a literal is several times quicker than setting fields by name. */
function vectorReader(fields: Field[]): Reader<Fields> | undefined {
  if (!fields.every(({ kind, name }, index) => kind === "number" && name === "xyz"[index])) return undefined;
  if (fields.length === 2) return (values, at) => ({ x: values[at], y: values[at + 1] });
  if (fields.length === 3) return (values, at) => ({ x: values[at], y: values[at + 1], z: values[at + 2] });
  return undefined;
}

/** Leaves tables, and the `extra` names, for the caller to fill in. */
function structReader(fields: Field[], extra: string[] = []): Reader<Fields> {
  // A copy has each name as its own property, so assigning to `__proto__` sets a field like any other.
  const blank: Fields = Object.fromEntries([...extra, ...fields.map(({ name }) => name)].map((name) => [name, null]));
  const parts = fields
    .filter(({ kind }) => kind !== "table")
    .map((field) => ({ name: field.name, size: field.size, read: readerOf(field) }));
  return (values, start, slot) => {
    const object = { ...blank };
    let at = start;
    for (const { name, size, read } of parts) {
      object[name] = read(values, at, slot);
      at += size;
    }
    return object;
  };
}

export function readerOf(field: Field): Reader {
  switch (field.kind) {
    case "boolean":
      return (values, at) => values[at] !== 0;
    case "enum":
      return (values, at) => field.names[values[at]];
    case "seat":
      return (values, at) => (values[at] === NO_SEAT ? null : values[at]);
    case "entity":
      return (values, at) => values[at] || null;
    case "quaternion":
      return (values, at) => ({ x: values[at], y: values[at + 1], z: values[at + 2], w: values[at + 3] });
    case "text":
      return textReader(field.size);
    case "struct":
      return vectorReader(field.children) ?? structReader(field.children);
    case "array": {
      const { count, children } = field;
      const read = readerOf(children[0]);
      return (values, at, slot) => {
        const items = [];
        for (let i = 0; i < count; i++) items.push(read(values, at + i * children[0].size, slot * count + i));
        return items;
      };
    }
    default:
      return (values, at) => values[at];
  }
}

export function rowReader(table: Field): RowReader {
  const read = structReader(table.children, ["id", "owner", "mine"]);
  return (values, at, id, owner, seat) => {
    const row = read(values, at, id & 0xffff);
    row.id = id;
    row.owner = owner === NO_SEAT ? null : owner;
    row.mine = owner === seat;
    return row;
  };
}

/** A view is the values outside tables, then for each table a count of rows, and each row's id, owner and values. */
export function worldReader(state: Field): (values: Float64Array, at: number, seat: number | null) => Fields {
  const readOutside = structReader(state.children);
  const tables = state.children
    .filter(({ kind }) => kind === "table")
    .map((table) => ({ name: table.name, size: table.size, read: rowReader(table) }));
  return (values, start, seat) => {
    const world = readOutside(values, start, 0);
    let at = start + state.size;
    for (const { name, size, read } of tables) {
      const rows = [];
      for (let left = values[at++]; left > 0; left--) {
        rows.push(read(values, at + 2, values[at], values[at + 1], seat));
        at += 2 + size;
      }
      world[name] = rows;
    }
    return world;
  };
}
