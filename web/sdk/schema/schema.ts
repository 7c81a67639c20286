import { type Fields, listOf, show } from "../common.ts";
import type { Predictor } from "../options.ts";
import { type AnyGame, type Message, TicklineError } from "../types.ts";
import type { Field } from "./field.ts";
import { type Reader, type RowReader, readerOf, rowReader, worldReader } from "./read.ts";
import { Writer } from "./write.ts";

/** Turns a game's structs from values into plain objects, and back. */
export class Schema {
  readonly readWorld: ReturnType<typeof worldReader>;
  readonly tableNames: string[];
  private readonly readInput: Reader;
  private readonly messages: { name: string; read: Reader }[];
  private predicted: { table: Field; read: RowReader } | undefined;

  constructor(
    private readonly state: Field,
    readonly input: Field,
    private readonly commands: Field[],
    messages: Field[],
  ) {
    this.readWorld = worldReader(state);
    this.tableNames = state.children.filter(({ kind }) => kind === "table").map(({ name }) => name);
    this.readInput = readerOf(input);
    this.messages = messages.map((message) => ({ name: message.name, read: readerOf(message) }));
  }

  readMessage(type: number, values: Float64Array, at: number): Message<AnyGame> {
    const { name, read } = this.messages[type];
    return { name, data: read(values, at, 0) as Fields };
  }

  /** Changes the controls that are at `at`; all of the change, or on an error none. */
  changeInput(change: unknown, values: Float64Array, at: number): void {
    const changed = values.slice(at, at + this.input.size);
    new Writer(changed, "input").write(this.input, change, 0, "input");
    values.set(changed, at);
  }

  writeCommand(name: string, data: unknown): { type: number; values: Float64Array } {
    const type = this.commands.findIndex((command) => command.name === name);
    if (type < 0) {
      const known = listOf(this.commands.map((command) => command.name));
      throw new TicklineError("bad_command", `there is no command ${show(name)}; this game has ${known}`);
    }
    const values = new Float64Array(this.commands[type].size);
    new Writer(values, "command").write(this.commands[type], data ?? {}, 0, name);
    return { type, values };
  }

  /** Runs the user's `step` on the avatar's values. The core has checked that the table exists. */
  predict(predictor: Predictor, values: Float64Array, call: PredictCall): void {
    if (!this.predicted) {
      const table = this.state.children.find(({ name }) => name === predictor.table) as Field;
      this.predicted = { table, read: rowReader(table) };
    }
    const avatar = this.predicted.read(values, call.avatarAt, call.id, call.seat, call.seat);
    predictor.step(avatar, this.readInput(values, call.inputAt, 0) as Fields, call.seconds);
    new Writer(values, "row").write(this.predicted.table, avatar, call.avatarAt, "predict's avatar");
  }
}

export interface PredictCall {
  id: number;
  seat: number;
  avatarAt: number;
  inputAt: number;
  seconds: number;
}
