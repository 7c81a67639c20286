import { messageOf } from "../common.ts";
import { TicklineError } from "../types.ts";
import { loadData, NotPlain, saveData, toJson } from "./plain-data.ts";
import { SeededRandom } from "./random.ts";
import type { Rules } from "./rules.ts";
import type { Player } from "./types.ts";

/** The first character of a saved state. */
const FORMAT = "1";
const MAX_EFFECTS_IN_A_TICK = 4096;

export interface Match {
  seed: bigint;
  /** JSON. */
  settings: string;
  /** 0 without an end. */
  lastTick: number;
}

export interface LoggedPlayer {
  seat: number;
  key: string;
  connected: boolean;
  joined: boolean;
  left: boolean;
  controls: Uint8Array;
}

export interface LoggedTick {
  number: number;
  players: LoggedPlayer[];
  commands: { seat: number; text: string }[];
}

/** One copy of a game's state. A fault of the game's is thrown as a `TicklineError` with the code `game_error`. */
export class Runner {
  state: unknown;
  private readonly random: SeededRandom;
  private readonly settings: unknown;
  private place = "init";

  constructor(
    private readonly rules: Rules,
    private readonly match: Match,
  ) {
    this.random = new SeededRandom(match.seed);
    this.settings = JSON.parse(match.settings);
    this.state = this.guard(() => rules.game.init({ random: this.random.source, settings: this.settings }));
    if (typeof this.state !== "object" || this.state === null) {
      throw new TicklineError("game_error", "init must return the state, as an object that step can change");
    }
  }

  /** Gives the effects, as JSON. */
  step({ number, players, commands }: LoggedTick): string[] {
    const { rules } = this;
    const effects: string[] = [];
    const lists: Record<"players" | "joins" | "leaves", Player[]> = { players: [], joins: [], leaves: [] };
    for (const { seat, key, connected, joined, left, controls } of players) {
      const player = { seat, key, connected, input: rules.inputs.read(controls) as Player["input"] };
      (left ? lists.leaves : lists.players).push(player);
      if (joined) lists.joins.push(player);
    }
    const tick = {
      ...lists,
      number,
      rate: rules.tickRate,
      dt: 1 / rules.tickRate,
      ticksLeft: this.match.lastTick ? this.match.lastTick - number : null,
      commands: commands
        .map(({ seat, text }) => ({ seat, data: rules.readCommand(text) }))
        .filter(({ data }) => data !== undefined),
      random: this.random.source,
      settings: this.settings,
      emit: (effect: unknown) => {
        if (effects.length < MAX_EFFECTS_IN_A_TICK) effects.push(toJson(effect, "effect"));
      },
    };
    this.place = `step on tick ${number}`;
    const result: unknown = this.guard(() => rules.game.step(this.state, tick));
    if (result instanceof Promise) throw new TicklineError("game_error", "step must not be async");
    return effects;
  }

  save(thorough = false): string {
    return `${FORMAT} ${this.random.words.join()} ${this.guard(() => saveData(this.state, "state", thorough))}`;
  }

  /** The text may be anything. A refused one changes nothing. */
  load(text: string): boolean {
    const [start, format, list] = /^(\d+) (\S{7,47}) /.exec(text) ?? [];
    if (!start || format !== FORMAT) return false;
    const words = list.split(",").map((word) => Number(word) | 0);
    const state = words.length === 4 && words.join() === list ? loadData(text.slice(start.length)) : null;
    if (typeof state !== "object" || state === null) return false;
    this.random.words = words;
    this.state = state;
    return true;
  }

  private guard<Result>(call: () => Result): Result {
    try {
      return call();
    } catch (cause) {
      const what = cause instanceof NotPlain ? `after ${this.place},` : `${this.place} threw:`;
      throw Object.assign(new TicklineError("game_error", `${what} ${messageOf(cause)}`), { cause });
    }
  }
}
