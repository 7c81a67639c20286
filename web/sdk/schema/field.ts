import type { KINDS } from "../abi.ts";

// A struct crosses to and from the module as values: doubles in natural units, in the order of its fields.

export interface Field {
  name: string;
  kind: (typeof KINDS)[number];
  min: number;
  max: number;
  step: number;
  /** An array's length, or a text's bytes. */
  count: number;
  names: string[];
  /** A struct's or a table's fields, or an array's one element. */
  children: Field[];
  /** How many values it takes; for a table, each row. */
  size: number;
}

export type FieldHead = Omit<Field, "names" | "children" | "size">;

function sizeOf({ kind, count, children }: Field): number {
  const inside = children.reduce((sum, child) => sum + (child.kind === "table" ? 0 : child.size), 0);
  if (kind === "struct" || kind === "table") return inside;
  if (kind === "array") return count * inside;
  if (kind === "text") return Math.ceil(count / 4);
  return kind === "quaternion" ? 4 : 1;
}

/** Builds fields from the module's walk over them. */
export class FieldBuilder {
  readonly finished: Field[] = [];
  private readonly open: Field[] = [];

  begin(head: FieldHead): void {
    this.open.push({ ...head, names: [], children: [], size: 0 });
  }

  addName(name: string): void {
    this.open.at(-1)?.names.push(name);
  }

  end(): void {
    const field = this.open.pop() as Field;
    field.size = sizeOf(field);
    (this.open.at(-1)?.children ?? this.finished).push(field);
  }
}
