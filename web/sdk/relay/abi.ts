// What a module for relay sessions adds to ../abi.ts. src/wasm/imports.hpp and relay_exports.cpp describe each call.

import type { LinkExports } from "../abi.ts";

export const EFFECT_STATUSES = ["predicted", "confirmed", "cancelled"] as const;

export const EVENT_KINDS = ["status", "joined", "caughtUp", "rewound", "roundOver", "desync"] as const;

export const PLAYER_FLAGS = { connected: 1, joined: 2, left: 4 };

export const PROGRESS_NAMES = [
  "hasState",
  "caughtUp",
  "tick",
  "confirmedTick",
  "fraction",
  "tickRate",
  "lastTick",
] as const;

export const RELAY_STAT_NAMES = [
  "pingMs",
  "sealedTick",
  "durableTick",
  "rollbacks",
  "ticksResimulated",
  "inputsReplaced",
  "bytesDown",
  "bytesUp",
  "decodeErrors",
  "reconnects",
  "seatsLost",
] as const;

export interface HashImports {
  sha256(bytes: number, size: number, digest: number): void;
}

export interface GameImports {
  start_game(parts: number, seed: bigint, tickRate: number, lastTick: number): boolean;
  step_game(tick: number, players: number, playerCount: number, commands: number, commandCount: number): number;
  save_game(): number;
  take_bytes(bytes: number): void;
  load_game(state: number, size: number): boolean;
}

export interface RelayImports {
  on_session(logId: number, size: number, seat: number, resumed: number): void;
  on_relay_event(kind: number, tick: number, outvoted: number): void;
  on_effect(status: number, id: number, tick: number, data: number, size: number): void;
}

export interface RelayExports extends LinkExports {
  start_relay(
    parts: number,
    capacity: number,
    tickRate: number,
    roundSeconds: number,
    spectator: number,
    maxPredictionMs: number,
    inputDelayMs: number,
    seed: number,
    only: number,
  ): void;
  set_controls(controls: number, size: number): void;
  send_bytes(command: number, size: number, now: number): void;
  linked_input(): number;
  apply_linked_input(): void;
  send_linked_command(type: number, values: number, now: number): void;
  linked_view(now: number): number;
  read_from_start(): void;
  checksum_at(tick: number): number;
  progress(): number;
  relay_stats(): number;
}
