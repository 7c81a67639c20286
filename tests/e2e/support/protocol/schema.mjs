// Reads a schema's tree of fields.
import { Reader, signed, times } from "./bits.mjs";

export const KINDS = "bool integer enum number angle quaternion text seat entity array struct table filtered".split(
  " ",
);

function readDouble(reader) {
  const data = Buffer.alloc(8);
  data.writeBigUInt64LE(reader.wideVarint());
  return data.readDoubleLE();
}

function readField(reader) {
  const field = {
    name: reader.text(),
    kind: KINDS[reader.u(6)],
    interpolated: reader.flag(),
    once: reader.flag(),
    count: reader.varint(),
  };
  if (!field.kind) throw new Error(`${field.name} is of no known kind`);
  if (field.kind === "integer" || field.kind === "number") {
    field.min = signed(reader.varint());
    field.max = signed(reader.varint());
    field.step = readDouble(reader);
  }
  field.names = times(reader.varint(), () => reader.text());
  field.children = readList(reader);
  return field;
}

const readList = (reader) => times(reader.varint(), () => readField(reader));

export function readSchema(data) {
  const reader = new Reader(data);
  const schema = {
    state: readField(reader),
    input: readField(reader),
    commands: readList(reader),
    messages: readList(reader),
  };
  if (reader.left > 0) throw new Error("the schema is too long");
  return schema;
}

/** What a hello says to show that it has this schema. */
export function schemaHash(data) {
  let hash = 0xcbf29ce484222325n;
  for (const byte of data) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash | 1n;
}
