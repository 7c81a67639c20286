import type { ModuleExports } from "../abi.ts";
import type { Rules } from "../game/rules.ts";
import { Instance } from "../instance.ts";
import { namedNumbers } from "../link-core.ts";
import { PageGame } from "../relay/page-game.ts";
import { schemaImports } from "../schema/imports.ts";
import type { Schema } from "../schema/schema.ts";
import { TicklineError } from "../types.ts";

export const MODELS = ["authoritative", "relay", "p2p"] as const;

const PROGRESS_NAMES = [
  "model",
  "tickRate",
  "startTick",
  "tick",
  "lastTick",
  "checksumsChecked",
  "mismatchedTick",
] as const;

export type Progress = Record<(typeof PROGRESS_NAMES)[number], number>;

/** Twice what a server lets a log grow to by default. */
const MAX_LOG_BYTES = 512 << 20;
const PIECE_BYTES = 1 << 20;

/** src/wasm/replay_exports.cpp is the other side. */
interface ReplayExports extends ModuleExports {
  add_log_bytes(bytes: number, size: number): void;
  open_replay(linked: number): void;
  replay_look_ahead(records: number): number;
  replay_seek(tick: number, records: number): number;
  replay_checksum(): bigint;
  replay_view(fraction: number): number;
  replay_progress(): number;
}

/** The C++ replay in one instance of a module. What fails there is thrown. */
export class ReplayCore {
  /** Of the log so far. */
  size = 0;
  private wasm!: Instance<ReplayExports>;
  private schema: Schema | null = null;
  private failure: TicklineError | null = null;
  private readonly game: PageGame | null;

  private constructor(rules: Rules | null) {
    this.game = rules && new PageGame(rules, () => this.wasm);
  }

  /** Without `rules`, it plays the game that is linked into the module. */
  static async create(module: WebAssembly.Module, rules: Rules | null): Promise<ReplayCore> {
    const core = new ReplayCore(rules);
    const adopt = (schema: Schema) => {
      core.schema = schema;
    };
    const imports = {
      ...(core.game?.imports() ?? schemaImports(() => core.wasm, adopt)),
      on_failure: (code: number, codeSize: number, message: number, size: number) => {
        core.failure = new TicklineError(core.wasm.text(code, codeSize), core.wasm.text(message, size));
      },
    };
    core.wasm = await Instance.create<ReplayExports>(module, imports, "open_replay");
    return core;
  }

  add(bytes: Uint8Array): void {
    if (this.size + bytes.length > MAX_LOG_BYTES) {
      throw new TicklineError("log_too_large", "the log is over 512 MB, which is the most that a replay holds");
    }
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      const piece = bytes.subarray(at, at + PIECE_BYTES);
      this.wasm.exports.add_log_bytes(this.wasm.pass(piece), piece.length);
    }
    this.size += bytes.length;
  }

  open(): void {
    this.checked(this.wasm.exports.open_replay(this.game ? 0 : 1));
  }

  /** These two go through up to that many records, and give whether they are done. */
  lookAhead(records: number): boolean {
    return this.checked(this.wasm.exports.replay_look_ahead(records)) !== 0;
  }

  seek(tick: number, records: number): boolean {
    return this.checked(this.wasm.exports.replay_seek(tick, records)) !== 0;
  }

  progress(): Progress {
    const at = this.wasm.exports.replay_progress() >>> 3;
    return namedNumbers(PROGRESS_NAMES, (index) => this.wasm.values[at + index]);
  }

  checksum(): string {
    return BigInt.asUintN(64, this.checked(this.wasm.exports.replay_checksum())).toString(16).padStart(16, "0");
  }

  state(fraction: number): unknown {
    if (this.game) return this.game.state;
    const at = this.wasm.exports.replay_view(fraction) >>> 3;
    return (this.schema as Schema).readWorld(this.wasm.values, at, null);
  }

  private checked<Result>(result: Result): Result {
    const failure = this.game?.failure ?? this.failure;
    this.failure = null;
    if (failure) throw failure;
    return result;
  }
}
