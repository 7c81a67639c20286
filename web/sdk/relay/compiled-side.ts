import { type Fields, isFields, show } from "../common.ts";
import { EarlyInput } from "../early-input.ts";
import type { Instance } from "../instance.ts";
import { schemaImports } from "../schema/imports.ts";
import type { Schema } from "../schema/schema.ts";
import { TicklineError } from "../types.ts";
import type { GameSide, Wasm } from "./game-side.ts";

/** The C++ game that is linked into the module, as a session plays it. */
export class CompiledSide implements GameSide {
  readonly identity = Array.from({ length: 4 }, () => new Uint8Array());
  readonly tickRate = 0;
  readonly maxPlayers = 0;
  readonly running = false;
  private wasm!: Wasm;
  private schema!: Schema;
  private resting: Float64Array | null = null;
  private readonly earlyInput = new EarlyInput();

  imports(wasm: () => Instance): object {
    return schemaImports(wasm, (schema) => {
      this.schema = schema;
    });
  }

  attach(wasm: Wasm): void {
    this.wasm = wasm;
    const at = wasm.exports.linked_input() >>> 3;
    this.resting = wasm.values.slice(at, at + this.schema.input.size);
    this.earlyInput.flush((change) => this.setInput(change));
  }

  check(): void {}

  setInput(change: unknown): void {
    if (!isFields(change)) throw new TicklineError("bad_input", `input must be an object, not ${show(change)}`);
    if (!this.resting) {
      this.earlyInput.add(change);
      return;
    }
    this.schema.changeInput(change, this.wasm.values, this.wasm.exports.linked_input() >>> 3);
    this.wasm.exports.apply_linked_input();
  }

  releaseControls(): void {
    if (!this.resting) return;
    this.wasm.values.set(this.resting, this.wasm.exports.linked_input() >>> 3);
    this.wasm.exports.apply_linked_input();
  }

  send(command: unknown, now: number): void {
    if (!isFields(command)) throw new TicklineError("bad_command", `a command is { name, data }, not ${show(command)}`);
    const { type, values } = this.schema.writeCommand(command.name as string, command.data);
    this.wasm.exports.send_linked_command(type, this.wasm.pass(new Uint8Array(values.buffer)), now);
  }

  read(seat: number | null, now: number): Fields | null {
    const pointer = this.wasm.exports.linked_view(now);
    return pointer ? this.schema.readWorld(this.wasm.values, pointer >>> 3, seat) : null;
  }

  readEffect(values: number, type: number): unknown {
    return this.schema.readMessage(type, this.wasm.values, values >>> 3);
  }
}
