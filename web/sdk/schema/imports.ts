import { KINDS, type SchemaImports } from "../abi.ts";
import type { Instance } from "../instance.ts";
import { FieldBuilder } from "./field.ts";
import { Schema } from "./schema.ts";

/** The calls through which a module tells its game's schema. */
export function schemaImports(wasm: () => Instance, adopt: (schema: Schema) => void): SchemaImports {
  const fields = new FieldBuilder();
  return {
    begin_field: (name, size, kind, min, max, step, count) =>
      fields.begin({ name: wasm().text(name, size), kind: KINDS[kind], min, max, step, count }),
    add_enum_name: (name, size) => fields.addName(wasm().text(name, size)),
    end_field: () => {
      fields.end();
      if (fields.finished.length < 4) return;
      const [state, input, commands, messages] = fields.finished.splice(0);
      adopt(new Schema(state, input, commands.children, messages.children));
    },
  };
}
