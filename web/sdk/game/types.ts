/** What the maker of a game in TypeScript sees. */

/**
 * - `"boolean"`: held.
 * - `[min, max]`: a held whole number. It rests at 0, or at the end that is nearest to 0.
 * - `"once"` and `[min, max, "once"]`: a press, which counts on one tick and is never guessed or repeated.
 */
export type InputKind = "boolean" | "once" | readonly [min: number, max: number, once?: "once"];

export type InputKinds = Readonly<Record<string, InputKind>>;

export type InputOf<Inputs extends InputKinds> = {
  -readonly [Name in keyof Inputs]: Inputs[Name] extends string ? boolean : number;
};

export interface Player<Inputs extends InputKinds = InputKinds> {
  /** From 0. A leaver's seat goes to a later player. */
  seat: number;
  /** The player's public key, in hex. */
  key: string;
  /** False while the seat is held for a player who has lost the connection. */
  connected: boolean;
  input: InputOf<Inputs>;
}

/** Seeded by the relay, and saved with the state. */
export interface Random {
  /** From 0 up to, but not including, 1. */
  number(): number;
  /** Both ends included. */
  integer(min: number, max: number): number;
  pick<Item>(items: readonly Item[]): Item;
}

export interface Setup<Settings = unknown> {
  random: Random;
  settings: Settings;
}

export interface Tick<Inputs extends InputKinds = InputKinds, Command = never, Effect = unknown, Settings = unknown>
  extends Setup<Settings> {
  /** From 1 in each session. */
  number: number;
  /** Ticks a second, and seconds a tick. */
  rate: number;
  dt: number;
  /** In the round, after this one. Null in a session without an end. */
  ticksLeft: number | null;
  /** In the order of their seats: with this tick's joins, and without its leaves. */
  players: Player<Inputs>[];
  joins: Player<Inputs>[];
  leaves: Player<Inputs>[];
  commands: { seat: number; data: Command }[];
  /** Tells the page of a sound, a hit or the like, as plain data. It arrives as the event "effect". */
  emit(effect: Effect): void;
}

export interface Game<
  State = unknown,
  Inputs extends InputKinds = InputKinds,
  Command = never,
  Effect = unknown,
  Settings = unknown,
> {
  /** Only clients with the same name, version, settings, inputs and rules meet. */
  name: string;
  version?: string;
  /** Default: 60. */
  tickRate?: number;
  /** Up to 64. Default: 8. */
  maxPlayers?: number;
  inputs: Inputs;
  /** The defaults, as an object of plain data. `join` can override each. */
  settings?: Settings;
  /** Gives the first state: plain objects, arrays, finite numbers, strings, booleans and null. */
  init(setup: Setup<Settings>): State;
  /** Changes the state in place, from nothing but the state and the tick. */
  step(state: State, tick: Tick<Inputs, Command, Effect, Settings>): void;
  /** Another player can send any JSON. Only what this accepts reaches `step`; without it, nothing does. */
  isCommand?(data: unknown): data is Command;
}

export interface SyncTestOptions<Command = unknown, Settings = unknown> {
  /** Default: 20 seconds' worth. */
  ticks?: number;
  /** Default: the game's `maxPlayers`, up to 4. */
  players?: number;
  seed?: number;
  settings?: Partial<Settings>;
  /** Players send these at random. */
  commands?: Command[];
}
