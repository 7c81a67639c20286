import { bytesToHex } from "@noble/hashes/utils";
import { TRANSPORTS } from "./abi.ts";
import { Alarm } from "./alarm.ts";
import { type Fields, isFields, report, show } from "./common.ts";
import { asTicklineError, Core, type Host, statsOf } from "./core.ts";
import { EarlyInput } from "./early-input.ts";
import { Emitter } from "./emitter.ts";
import { acquireIdentity, type Identity } from "./keys/identity.ts";
import { loadModule } from "./module.ts";
import { checkConditions, type Settings } from "./options.ts";
import { frameTime, watchPage } from "./page.ts";
import { Sightings } from "./sightings.ts";
import { Dialer, type DialerNews } from "./transports/dialer.ts";
import {
  type Client,
  type NetworkConditions,
  type Stats,
  type Status,
  TicklineError,
  type Transport,
} from "./types.ts";

/** While `poll` comes this often, inputs are made only there, so that they take the frame's fresh controls. */
const LONGEST_FRAME_MS = 50;

/** Gives the core its socket, key and clock, and keeps it running with or without a frame loop. */
export class RoomClient implements Client {
  status: Status = "connecting";
  error: TicklineError | null = null;
  roomId = "";
  seat: number | null = null;
  tickRate = 0;
  publicKey = "";

  #core: Core | null = null;
  /** Null while a key is being found, and while the page is put away. The core does not connect without one. */
  #identity: Identity | null = null;
  #keyRequests = 0;
  #dialer: Dialer | null = null;
  #world: Fields | null = null;
  #polledAt = Number.NEGATIVE_INFINITY;
  #settleReady: ((error?: TicklineError) => void) | null = null;
  readonly #settings: Settings;
  readonly #events = new Emitter();
  readonly #sightings = new Sightings(this.#events);
  readonly #earlyInput = new EarlyInput();
  readonly #alarm = new Alarm(() => this.#run((core, now) => this.#keepUp(core, now)));
  readonly #stopWatching = watchPage(
    () => this.#stepOut(),
    () => this.#takeKey(),
  );
  readonly #ready = new Promise<void>((resolve, reject) => {
    this.#settleReady = (error) => {
      this.#settleReady = null;
      if (error) reject(error);
      else resolve();
    };
  });

  constructor(settings: Settings) {
    this.#settings = settings;
    // Nobody has to ask for it.
    this.#ready.catch(() => {});
    this.#takeKey();
    this.#load().catch((error) => this.#close(asTicklineError(error)));
  }

  get stats(): Stats {
    return this.#core?.stats() ?? statsOf(() => 0);
  }

  get transport(): Transport | null {
    return TRANSPORTS[this.#core?.exports.transport() ?? -1] ?? null;
  }

  ready(): Promise<void> {
    return this.#ready;
  }

  on(name: string, listener: (event: never) => void): () => void {
    return this.#events.on(name, listener);
  }

  setInput(input: Fields): void {
    this.#refuseInPredict("setInput");
    if (!isFields(input)) throw new TicklineError("bad_input", `input must be an object, not ${show(input)}`);
    if (this.#core?.schema) this.#core.setInput(input);
    else this.#earlyInput.add(input);
  }

  poll(): Fields | null {
    this.#refuseInPredict("poll");
    this.#run((core, now) => {
      this.#polledAt = now;
      const frame = frameTime(now);
      if (this.#identity) {
        // Pings are timed by the real clock; only inputs and the picture go by the frame's.
        core.exports.update_link(now);
        core.exports.update(frame);
      }
      // The update may have brought the schema, or a new seat.
      core.exports.report_news();
      this.#world = core.view(frame);
      if (this.#world && core.schema) {
        this.#sightings.update(this.#world, core.schema.tableNames, core.exports.view_generation());
      }
    });
    return this.#world;
  }

  send(name: string, data: unknown): void {
    this.#refuseInPredict("send");
    if (this.status === "closed") throw new TicklineError("closed", "the client is closed; connect again to send");
    if (!this.#core || !this.roomId) {
      throw new TicklineError("not_joined", 'the client is not in a room yet; wait for ready() or the event "joined"');
    }
    this.#core.sendCommand(name, data, performance.now());
    this.#setAlarm(this.#core);
  }

  setNetworkConditions(conditions: NetworkConditions): void {
    this.#refuseInPredict("setNetworkConditions");
    this.#settings.network = checkConditions(conditions);
    this.#core?.setConditions(this.#settings.network);
  }

  leave(): void {
    this.#refuseInPredict("leave");
    this.#run((core) => core.exports.leave());
    this.#close(null);
  }

  #refuseInPredict(method: string): void {
    if (this.#core?.predicting) throw new TicklineError("bad_call", `predict must not call ${method}`);
  }

  async #load(): Promise<void> {
    const settings = this.#settings;
    const [module, dialer] = await Promise.all([loadModule(settings.wasm), Dialer.create(settings, this.#news())]);
    const core = await Core.start(module, settings, this.#host(dialer));
    if (this.status === "closed") return;
    this.#core = core;
    this.#dialer = dialer;
    core.setConditions(this.#settings.network);
    this.#run((_, now) => this.#keepUp(core, now));
  }

  #takeKey(): void {
    const request = ++this.#keyRequests;
    const adopt = (identity: Identity) => {
      if (request !== this.#keyRequests) return identity.release();
      this.#identity = identity;
      this.publicKey = bytesToHex(identity.publicKey);
      this.#run((core, now) => this.#keepUp(core, now));
    };
    acquireIdentity(this.#settings.secretKey)
      .then(adopt)
      .catch((error) => this.#close(asTicklineError(error)));
  }

  #dropKey(): void {
    const identity = this.#identity;
    this.#identity = null;
    this.#keyRequests++;
    this.#alarm.cancel();
    try {
      identity?.release();
    } catch (error) {
      report(error);
    }
  }

  #stepOut(): void {
    this.#run((core, now) => core.exports.step_out(now));
    this.#dropKey();
  }

  #keepUp(core: Core, now: number): void {
    if (!this.#identity) return;
    if (now - this.#polledAt > LONGEST_FRAME_MS) core.exports.update(now);
    else core.exports.update_link(now);
  }

  #setAlarm(core: Core): void {
    if (this.#identity) this.#alarm.ringBy(core.exports.next_deadline());
  }

  /** Makes a call that may bring news, and passes the news on once the module has returned. */
  #run(call: (core: Core, now: number) => void): void {
    const core = this.#core;
    if (!core || this.#closed()) return;
    try {
      const hadSchema = core.schema !== null;
      call(core, performance.now());
      core.exports.report_news();
      if (!hadSchema && core.schema) this.#earlyInput.flush((change) => core.setInput(change));
      if (this.#settleReady && core.exports.has_snapshot()) this.#settleReady();
      if (this.#closed()) this.#release();
      else this.#setAlarm(core);
    } catch (error) {
      // A trap, such as a failed assertion in the game's C++. The instance can't be trusted again.
      this.#core = null;
      this.#close(asTicklineError(error));
    }
    this.#events.dispatch();
  }

  #closed(): boolean {
    return this.status === "closed";
  }

  #close(error: TicklineError | null): void {
    if (this.#closed()) return;
    this.error = error;
    this.#setStatus("closed");
    this.#release();
    this.#events.dispatch();
  }

  #release(): void {
    this.#dialer?.stopAll();
    this.#stopWatching();
    this.#dropKey();
    this.#settleReady?.(this.error ?? new TicklineError("closed", "the client left before it was ready"));
  }

  #setStatus(status: Status): void {
    this.status = status;
    this.#events.queue("status", status);
  }

  #news(): DialerNews {
    return {
      offer: (hasQuic) => this.#run((core, now) => core.exports.handle_offer(hasQuic ? 1 : 0, now)),
      packet: (channel, packet) =>
        this.#run((core, now) => {
          core.handlePacket(channel, packet, now);
          this.#keepUp(core, now);
        }),
      end: (channel, reason, badCertificate) =>
        this.#run((core, now) => core.handleEnd(channel, reason, badCertificate, now)),
    };
  }

  #host(dialer: Dialer): Host {
    return {
      identity: () => this.#identity as Identity,
      dialer,
      onStatus: (status) => this.#setStatus(status),
      onJoined: (roomId, seat, tickRate, resumed) => {
        Object.assign(this, { roomId, seat, tickRate });
        this.#events.queue("joined", { roomId, seat, resumed });
      },
      onMessage: (message) => this.#events.queue("message", message),
      onError: (error) => {
        this.error = error;
      },
    };
  }
}
