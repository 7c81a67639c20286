import { type Fields, isFields, listOf, show, toUtf8 } from "../common.ts";
import { TicklineError } from "../types.ts";
import { InputFormat } from "./inputs.ts";
import { fromJson, NotPlain, toJson } from "./plain-data.ts";
import type { Game, InputKinds } from "./types.ts";

const MAX_NAME_BYTES = 200;
const MEMBERS = ["name", "version", "tickRate", "maxPlayers", "inputs", "settings", "init", "step", "isCommand"];

function demand(holds: boolean, member: string, wanted: string, value: unknown): void {
  if (!holds) throw new TicklineError("bad_game", `a game's ${member} must be ${wanted}, not ${show(value)}`);
}

function textOf(value: unknown, member: string, least: number): string {
  const size = typeof value === "string" ? toUtf8(value).length : -1;
  demand(size >= least && size <= MAX_NAME_BYTES, member, `a string of ${least} to ${MAX_NAME_BYTES} bytes`, value);
  return value as string;
}

function countOf(value: unknown, member: string, most: number): number {
  const fits = typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= most;
  demand(fits, member, `a whole number from 1 to ${most}`, value);
  return value as number;
}

/** As `toJson`, with an error of that code. */
export function jsonOrThrow(value: unknown, name: string, code: string): string {
  try {
    return toJson(value, name);
  } catch (error) {
    throw error instanceof NotPlain ? new TicklineError(code, error.message) : error;
  }
}

/** A maker's game, checked and with its defaults. */
export class Rules {
  readonly game: Game<unknown, InputKinds, unknown>;
  readonly name: string;
  readonly version: string;
  readonly tickRate: number;
  readonly maxPlayers: number;
  readonly inputs: InputFormat;

  constructor(game: unknown) {
    if (!isFields(game)) throw new TicklineError("bad_game", `a game must be an object, not ${show(game)}`);
    const unknown = Object.keys(game).find((member) => !MEMBERS.includes(member));
    if (unknown !== undefined) {
      throw new TicklineError("bad_game", `${show(unknown)} is not known in a game; known are ${listOf(MEMBERS)}`);
    }
    this.name = textOf(game.name, "name", 1);
    this.version = textOf(game.version ?? "", "version", 0);
    this.tickRate = countOf(game.tickRate ?? 60, "tickRate", 240);
    this.maxPlayers = countOf(game.maxPlayers ?? 8, "maxPlayers", 64);
    demand(isFields(game.inputs), "inputs", 'an object, such as { x: [-1, 1], fire: "once" }', game.inputs);
    demand(isFields(game.settings ?? {}), "settings", "an object", game.settings);
    for (const member of game.isCommand === undefined ? ["init", "step"] : ["init", "step", "isCommand"]) {
      demand(typeof game[member] === "function", member, "a function", game[member]);
    }
    this.inputs = new InputFormat(game.inputs as Fields);
    this.game = game as unknown as Rules["game"];
  }

  /** The game's own with some overridden, as JSON. Keys are in the game's order, however they were given. */
  settingsWith(given: unknown = {}): string {
    if (!isFields(given)) throw new TicklineError("bad_option", `settings must be an object, not ${show(given)}`);
    const settings: Fields = { ...(this.game.settings ?? {}) };
    for (const [name, value] of Object.entries(given)) {
      if (!Object.hasOwn(settings, name)) {
        const known = listOf(Object.keys(settings));
        throw new TicklineError("bad_option", `the game has no setting ${show(name)}; it has ${known}`);
      }
      if (value !== undefined) settings[name] = value;
    }
    return jsonOrThrow(settings, "settings", "bad_option");
  }

  /** The text may be anything. Undefined unless the game takes it. */
  readCommand(text: string): unknown {
    const data = fromJson(text);
    try {
      return data !== undefined && this.game.isCommand?.(data) ? data : undefined;
    } catch {
      // A check such as `data.kind === "say"` throws at null, which is then no command.
      return undefined;
    }
  }
}
