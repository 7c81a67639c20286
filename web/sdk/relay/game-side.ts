import type { Instance } from "../instance.ts";
import type { RelayExports } from "./abi.ts";

export type Wasm = Instance<RelayExports>;

/** What a session asks of its game, which is either the page's own or compiled into the module. */
export interface GameSide {
  /** The name, version, settings and repeat mask. All are empty for a compiled game, as the module knows them. */
  readonly identity: Uint8Array[];
  readonly tickRate: number;
  readonly maxPlayers: number;
  readonly running: boolean;
  imports(wasm: () => Instance): object;
  /** A client has been started in this module. Until then, only the controls may be used. */
  attach(wasm: Wasm): void;
  /** Throws the game's fault, if it has one. */
  check(): void;
  setInput(change: unknown): void;
  releaseControls(): void;
  send(command: unknown, now: number): void;
  read(seat: number | null, now: number): unknown;
  readEffect(data: number, size: number): unknown;
}
