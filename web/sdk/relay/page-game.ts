import { bytesToHex } from "@noble/hashes/utils";
import { toUtf8 } from "../common.ts";
import { readLogSettings } from "../game/fingerprint.ts";
import type { Rules } from "../game/rules.ts";
import { type LoggedPlayer, Runner } from "../game/runner.ts";
import type { Instance } from "../instance.ts";
import { asTicklineError } from "../link-core.ts";
import type { TicklineError } from "../types.ts";
import { type GameImports, PLAYER_FLAGS } from "./abi.ts";

const KEY_BYTES = 32;
/** A state that is not UTF-8 is none that was saved. */
const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Runs a game in TypeScript on the ticks that a module reads from a log. src/wasm/page_game.cpp is the other side. */
export class PageGame {
  /**
   * The game's first fault since the log was started; from then on the game stands still. It can't be thrown, as an
   * exception that unwound through the module would leave it half changed. Look here after each call.
   */
  failure: TicklineError | null = null;
  /** The state came from a checkpoint, which may be at fault in place of the game. */
  fromCheckpoint = false;
  /** Whether the maker's code is running, with the module halfway through a call. */
  running = false;

  private runner: Runner | null = null;
  private untouched = false;
  private outgoing: Uint8Array = new Uint8Array();
  private readonly keys: { bytes: Uint8Array; hex: string }[] = [];

  /** `known` is a header's settings that need no check, with the game's settings in them. */
  constructor(
    private readonly rules: Rules,
    private readonly wasm: () => Instance,
    private known?: { logged: string; settings: string | null },
  ) {}

  /** The game's own object, which the next step changes. Null before a log has been started. */
  get state(): unknown {
    return this.runner?.state ?? null;
  }

  imports(): GameImports {
    return {
      start_game: (parts, seed, tickRate, lastTick) => {
        this.failure = null;
        return this.guard(true, () => this.start(this.words(parts, 8), seed, tickRate, lastTick));
      },
      step_game: (tick, players, playerCount, commands, commandCount) =>
        this.guard(0, () =>
          this.step(tick, this.words(players, 4 * playerCount), this.words(commands, 3 * commandCount)),
        ),
      save_game: () => {
        this.untouched = false;
        return this.guard(0, () => this.offer((this.runner as Runner).save()));
      },
      take_bytes: (bytes) => this.wasm().bytes.set(this.outgoing, bytes),
      load_game: (state, size) => this.guard(true, () => this.load(this.wasm().bytes.subarray(state, state + size))),
    };
  }

  private guard<Result>(afterFailure: Result, call: () => Result): Result {
    if (this.failure) return afterFailure;
    this.running = true;
    try {
      return call();
    } catch (error) {
      this.failure = asTicklineError(error);
      return afterFailure;
    } finally {
      this.running = false;
    }
  }

  private words(pointer: number, count: number): Uint32Array {
    return new Uint32Array(this.wasm().bytes.buffer, pointer, count);
  }

  private offer(text: string): number {
    this.outgoing = toUtf8(text);
    return this.outgoing.length;
  }

  private start(parts: Uint32Array, seed: bigint, tickRate: number, lastTick: number): boolean {
    const { rules } = this;
    const [name, version, logged] = [0, 2, 4].map((at) => this.wasm().text(parts[at], parts[at + 1]));
    const mask = this.wasm().bytes.subarray(parts[6], parts[6] + parts[7]);
    if (name !== rules.name || version !== rules.version || tickRate !== rules.tickRate) return false;
    if (mask.join() !== rules.inputs.repeatMask.join()) return false;
    this.fromCheckpoint = false;
    this.untouched = true;
    if (this.known?.logged !== logged) this.known = { logged, settings: readLogSettings(rules, logged) };
    if (this.known.settings === null) return false;
    this.runner = new Runner(rules, { seed, settings: this.known.settings, lastTick });
    return true;
  }

  private step(number: number, playerWords: Uint32Array, commandWords: Uint32Array): number {
    const wasm = this.wasm();
    const players: LoggedPlayer[] = [];
    for (let at = 0; at < playerWords.length; at += 4) {
      const [seat, flags, key, controls] = playerWords.subarray(at, at + 4);
      players.push({
        seat,
        key: this.keyOf(seat, wasm.bytes.subarray(key, key + KEY_BYTES)),
        connected: (flags & PLAYER_FLAGS.connected) !== 0,
        joined: (flags & PLAYER_FLAGS.joined) !== 0,
        left: (flags & PLAYER_FLAGS.left) !== 0,
        controls: wasm.bytes.subarray(controls),
      });
    }
    const commands = [];
    for (let at = 0; at < commandWords.length; at += 3) {
      commands.push({ seat: commandWords[at], text: wasm.text(commandWords[at + 1], commandWords[at + 2]) });
    }
    this.untouched = false;
    const effects = (this.runner as Runner).step({ number, players, commands });
    return effects.length > 0 ? this.offer(`${effects.join("\n")}\n`) : 0;
  }

  private keyOf(seat: number, bytes: Uint8Array): string {
    if (!this.keys[seat]?.bytes.every((byte, index) => byte === bytes[index])) {
      this.keys[seat] = { bytes: bytes.slice(), hex: bytesToHex(bytes) };
    }
    return this.keys[seat].hex;
  }

  private load(bytes: Uint8Array): boolean {
    let text: string;
    try {
      text = strictDecoder.decode(bytes);
    } catch {
      return false;
    }
    const loaded = (this.runner as Runner).load(text);
    this.fromCheckpoint ||= loaded && this.untouched;
    return loaded;
  }
}
