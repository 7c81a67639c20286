import { type Imports, KINDS, STAT_NAMES, STATUSES, TRANSPORTS } from "./abi.ts";
import { type Fields, messageOf, report, toUtf8 } from "./common.ts";
import { Instance } from "./instance.ts";
import type { Identity } from "./keys/identity.ts";
import type { Settings } from "./options.ts";
import { FieldBuilder } from "./schema/field.ts";
import { type PredictCall, Schema } from "./schema/schema.ts";
import type { Dialer } from "./transports/dialer.ts";
import { type AnyGame, type Message, type NetworkConditions, type Stats, type Status, TicklineError } from "./types.ts";

/** What the core needs and tells. These run inside the module, so they must not throw or call the core. */
export interface Host {
  identity(): Identity;
  dialer: Dialer;
  onStatus(status: Status): void;
  onJoined(roomId: string, seat: number, tickRate: number, resumed: boolean): void;
  onMessage(message: Message<AnyGame>): void;
  onError(error: TicklineError | null): void;
}

const serverNameOf = (server: string) => new URL(server).hostname.replace(/^\[|\]$/g, "");

export const statsOf = (read: (index: number) => number) =>
  Object.fromEntries(STAT_NAMES.map((name, index) => [name, read(index)])) as Record<keyof Stats, number>;

/** The C++ client in one instance of the module, in JavaScript's types. Times are `performance.now()`'s. */
export class Core {
  /** Set by `report_news`, as soon as the module has one. */
  schema: Schema | null = null;
  /** Whether the user's `predict` is running, with the module halfway through a call. */
  predicting = false;
  private wasm!: Instance;
  private seat = 0;
  private failure: TicklineError | null = null;
  private predictFailed = false;

  private constructor(
    private readonly settings: Settings,
    private readonly host: Host,
  ) {}

  /** Connects on the first update. */
  static async start(module: WebAssembly.Module, settings: Settings, host: Host): Promise<Core> {
    const core = new Core(settings, host);
    core.wasm = await Instance.create(module, core.imports());
    const { create } = settings;
    const texts = [settings.world, settings.room, settings.predict?.table ?? "", serverNameOf(settings.server)];
    const [world, room, table, name] = texts.map(toUtf8);
    core.exports.start(
      core.wasm.pass(Uint8Array.from([...world, ...room, ...table, ...name])),
      world.length,
      room.length,
      table.length,
      name.length,
      create ? 1 : 0,
      create?.capacity ?? 0,
      create?.tickRate ?? 0,
      Math.random() * 2 ** 32,
      host.dialer.only ? TRANSPORTS.indexOf(host.dialer.only) : -1,
    );
    core.throwFailure();
    return core;
  }

  /** For the calls that take and give only numbers. */
  get exports() {
    return this.wasm.exports;
  }

  handlePacket(channel: number, packet: Uint8Array, now: number): void {
    this.exports.handle_packet(channel, this.wasm.pass(packet), packet.length, now);
  }

  handleEnd(channel: number, reason: string, badCertificate: boolean, now: number): void {
    const bytes = toUtf8(reason);
    this.exports.handle_end(channel, this.wasm.pass(bytes), bytes.length, badCertificate ? 1 : 0, now);
  }

  view(now: number): Fields | null {
    const pointer = this.exports.view(now);
    return pointer && this.schema ? this.schema.readWorld(this.wasm.values, pointer >>> 3, this.seat) : null;
  }

  setInput(change: Fields): void {
    const pointer = this.exports.input();
    this.schema?.changeInput(change, this.wasm.values, pointer >>> 3);
    this.exports.apply_input();
  }

  sendCommand(name: string, data: unknown, now: number): void {
    const { type, values } = (this.schema as Schema).writeCommand(name, data);
    this.exports.send_command(type, this.wasm.pass(new Uint8Array(values.buffer)), now);
    this.throwFailure();
  }

  setConditions({ lagMs, jitterMs, loss }: Required<NetworkConditions>): void {
    this.exports.set_conditions(Math.round(lagMs), Math.round(jitterMs), loss);
  }

  stats(): Stats {
    const at = this.exports.stats() >>> 3;
    return statsOf((index) => this.wasm.values[at + index]);
  }

  private throwFailure(): void {
    const { failure } = this;
    this.failure = null;
    if (failure) throw failure;
  }

  /** An exception that unwound through the module would leave its stack and its objects half changed. */
  private predict(call: PredictCall): boolean {
    if (!this.settings.predict || !this.schema) return false;
    this.predicting = true;
    try {
      this.schema.predict(this.settings.predict, this.wasm.values, call);
      return true;
    } catch (error) {
      // Once, since it runs several times a frame.
      if (!this.predictFailed) queueMicrotask(() => report(error));
      this.predictFailed = true;
      return false;
    } finally {
      this.predicting = false;
    }
  }

  private imports(): Imports {
    const { host } = this;
    const fields = new FieldBuilder();
    const text = (pointer: number, size: number) => this.wasm.text(pointer, size);
    const bytes = (pointer: number, size: number) => this.wasm.bytes.subarray(pointer, pointer + size);
    return {
      start_channel: (channel) => host.dialer.start(channel),
      stop_channel: (channel) => host.dialer.stop(channel),
      send_packet: (channel, reliable, packet, size) => host.dialer.send(channel, bytes(packet, size), reliable !== 0),
      write_public_key: (key) => this.wasm.bytes.set(host.identity().publicKey, key),
      sign: (message, size, signature) => this.wasm.bytes.set(host.identity().sign(bytes(message, size)), signature),
      predict: (id, avatar, input, seconds) =>
        this.predict({ id, seat: this.seat, avatarAt: avatar >>> 3, inputAt: input >>> 3, seconds }),
      begin_field: (name, size, kind, min, max, step, count) =>
        fields.begin({ name: text(name, size), kind: KINDS[kind], min, max, step, count }),
      add_enum_name: (name, size) => fields.addName(text(name, size)),
      end_field: () => {
        fields.end();
        const [state, input, commands, messages] = fields.finished;
        if (messages) this.schema = new Schema(state, input, commands.children, messages.children);
      },
      on_status: (status) => host.onStatus(STATUSES[status]),
      on_joined: (room, size, seat, tickRate, resumed) => {
        this.seat = seat;
        host.onJoined(text(room, size), seat, tickRate, resumed !== 0);
      },
      on_message: (type, values) =>
        host.onMessage((this.schema as Schema).readMessage(type, this.wasm.values, values >>> 3)),
      on_error: (code, codeSize, message, size) =>
        host.onError(codeSize ? new TicklineError(text(code, codeSize), text(message, size)) : null),
      on_failure: (code, codeSize, message, size) => {
        this.failure = new TicklineError(text(code, codeSize), text(message, size));
      },
    };
  }
}

export function asTicklineError(error: unknown): TicklineError {
  if (error instanceof TicklineError) return error;
  return new TicklineError("crashed", `the client stopped on an error: ${messageOf(error)}`);
}
