import { STAT_NAMES } from "./abi.ts";
import { type Fields, isFields, show } from "./common.ts";
import { Connection } from "./connection.ts";
import { Core } from "./core.ts";
import { EarlyInput } from "./early-input.ts";
import { Emitter } from "./emitter.ts";
import { namedNumbers } from "./link-core.ts";
import type { Settings } from "./options.ts";
import { Sightings } from "./sightings.ts";
import {
  type AnyGame,
  type Client,
  type Events,
  type NetworkConditions,
  type Stats,
  type Status,
  TicklineError,
  type Transport,
} from "./types.ts";

/** A player in an authoritative room. */
export class RoomClient implements Client {
  roomId = "";
  seat: number | null = null;
  tickRate = 0;

  #world: Fields | null = null;
  readonly #events = new Emitter<Events<AnyGame>>(["status", "joined", "message", "enter", "leave"]);
  readonly #sightings = new Sightings(this.#events);
  readonly #earlyInput = new EarlyInput();
  readonly #connection: Connection<Core>;

  constructor(settings: Settings) {
    this.#connection = new Connection(settings, this.#events, (module, host) =>
      Core.start(module, settings, {
        ...host,
        earlyInput: this.#earlyInput,
        onJoined: (roomId, seat, tickRate, resumed) => {
          Object.assign(this, { roomId, seat, tickRate });
          this.#events.queue("joined", { roomId, seat, resumed });
        },
        onMessage: (message) => this.#events.queue("message", message),
      }),
    );
  }

  get status(): Status {
    return this.#connection.status;
  }

  get error(): TicklineError | null {
    return this.#connection.error;
  }

  get publicKey(): string {
    return this.#connection.publicKey;
  }

  get stats(): Stats {
    return this.#connection.core?.stats() ?? namedNumbers(STAT_NAMES, () => 0);
  }

  get transport(): Transport | null {
    return this.#connection.transport;
  }

  ready(): Promise<void> {
    return this.#connection.ready;
  }

  on(name: string, listener: (event: never) => void): () => void {
    return this.#events.on(name, listener);
  }

  setInput(input: Fields): void {
    this.#refuseInPredict("setInput");
    if (!isFields(input)) throw new TicklineError("bad_input", `input must be an object, not ${show(input)}`);
    const { core } = this.#connection;
    if (core?.schema) core.setInput(input);
    else this.#earlyInput.add(input);
  }

  poll(): Fields | null {
    this.#refuseInPredict("poll");
    this.#connection.poll((core, frame) => {
      this.#world = core.view(frame);
      if (this.#world && core.schema) {
        this.#sightings.update(this.#world, core.schema.tableNames, core.exports.view_generation());
      }
    });
    return this.#world;
  }

  send(name: string, data: unknown): void {
    this.#refuseInPredict("send");
    this.#connection.send(this.roomId !== "", (core, now) => core.sendCommand(name, data, now));
  }

  setNetworkConditions(conditions: NetworkConditions): void {
    this.#refuseInPredict("setNetworkConditions");
    this.#connection.setConditions(conditions);
  }

  leave(): void {
    this.#refuseInPredict("leave");
    this.#connection.leave();
  }

  #refuseInPredict(method: string): void {
    if (this.#connection.core?.predicting) throw new TicklineError("bad_call", `predict must not call ${method}`);
  }
}
