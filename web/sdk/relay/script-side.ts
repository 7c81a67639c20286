import { report, toUtf8 } from "../common.ts";
import { writeLogSettings } from "../game/fingerprint.ts";
import { jsonOrThrow, type Rules } from "../game/rules.ts";
import { TicklineError } from "../types.ts";
import type { GameSide, Wasm } from "./game-side.ts";
import { PageGame } from "./page-game.ts";

const MAX_LOGGED_BYTES = 1024;

/** A game in TypeScript, as a session plays it. */
export class ScriptSide implements GameSide {
  readonly identity: Uint8Array[];
  readonly tickRate: number;
  readonly maxPlayers: number;
  private wasm!: Wasm;
  private held: number[];
  private doubted: TicklineError | null = null;
  private readonly game: PageGame;

  constructor(
    private readonly rules: Rules,
    settings: string,
  ) {
    const logged = writeLogSettings(rules, settings);
    if (toUtf8(logged).length > MAX_LOGGED_BYTES) {
      throw new TicklineError(
        "bad_option",
        "the settings are over 973 bytes as JSON; keep large data in the game's code",
      );
    }
    this.identity = [...[rules.name, rules.version, logged].map(toUtf8), rules.inputs.repeatMask];
    this.tickRate = rules.tickRate;
    this.maxPlayers = rules.maxPlayers;
    this.held = rules.inputs.restingValues();
    this.game = new PageGame(rules, () => this.wasm, { logged, settings });
  }

  get running(): boolean {
    return this.game.running;
  }

  imports(): object {
    return this.game.imports();
  }

  attach(wasm: Wasm): void {
    this.wasm = wasm;
    this.setInput({});
  }

  check(): void {
    const { game } = this;
    if (!game.failure) return;
    if (game.fromCheckpoint) {
      // The failure stays until the game is started again, so the module must not be told twice.
      if (this.doubted !== game.failure) this.wasm.exports.read_from_start();
      this.doubted = game.failure;
      return;
    }
    this.wasm.exports.leave(performance.now());
    // Even a page that never looks at `error` shows it in the console, with the stack of its cause.
    report(game.failure);
    throw game.failure;
  }

  setInput(change: unknown): void {
    const { inputs } = this.rules;
    const values = inputs.change(this.held, change);
    this.held = inputs.controls.map(({ once, rest }, index) => (once ? rest : values[index]));
    const bytes = inputs.write(values);
    this.wasm?.exports.set_controls(this.wasm.pass(bytes), bytes.length);
  }

  releaseControls(): void {
    this.held = this.rules.inputs.restingValues();
    this.setInput({});
  }

  send(command: unknown, now: number): void {
    const text = jsonOrThrow(command, "command", "bad_command");
    if (this.rules.readCommand(text) === undefined) {
      const cause = this.rules.game.isCommand ? "the game's isCommand refuses this" : "give the game an isCommand";
      throw new TicklineError("bad_command", `no player would run the command: ${cause}`);
    }
    const bytes = toUtf8(text);
    this.wasm.exports.send_bytes(this.wasm.pass(bytes), bytes.length, now);
  }

  read(): unknown {
    return this.game.failure ? null : this.game.state;
  }

  readEffect(data: number, size: number): unknown {
    return JSON.parse(this.wasm.text(data, size));
  }
}
