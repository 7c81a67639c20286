import { SeededRandom } from "./random.ts";
import type { Rules } from "./rules.ts";
import type { LoggedPlayer, LoggedTick } from "./runner.ts";

export interface ScriptOptions {
  ticks: number;
  players: number;
  seed: bigint;
  /** JSON. */
  commands: string[];
}

/**
 * A made-up match: players join one by one and work their controls at random, and the last of them drops out, leaves
 * and comes back. The fingerprint in every log depends on it, so it must never change.
 */
export function makeScript({ inputs }: Rules, { ticks, players, seed, commands }: ScriptOptions): LoggedTick[] {
  const { integer, pick } = new SeededRandom(~seed).source;
  const held = Array.from({ length: players }, () => inputs.restingValues());
  const [dropsAt, leavesAt, returnsAt] = [0.5, 0.6, 0.7].map((share) => Math.floor(share * ticks) + 2 * players);

  const playerAt = (number: number, seat: number): LoggedPlayer[] => {
    const restless = seat === players - 1;
    if (number <= 2 * seat || (restless && number > leavesAt && number <= returnsAt)) return [];
    const connected = !restless || number < dropsAt || number > returnsAt;
    held[seat] = inputs.controls.map(({ once, min, count, rest }, index) => {
      if (!connected) return rest;
      if (integer(0, 7) === 0) return min + integer(0, count - 1);
      return once ? rest : held[seat][index];
    });
    const joined = number === 2 * seat + 1 || (restless && number === returnsAt + 1);
    const key = (seat + 1).toString(16).padStart(2, "0").repeat(32);
    return [
      { seat, key, connected, joined, left: restless && number === leavesAt, controls: inputs.write(held[seat]) },
    ];
  };

  return Array.from({ length: ticks }, (_, index) => {
    const present = held.flatMap((_, seat) => playerAt(index + 1, seat));
    const senders = present.filter(({ connected }) => connected && commands.length > 0 && integer(0, 15) === 0);
    return {
      number: index + 1,
      players: present,
      commands: senders.map(({ seat }) => ({ seat, text: pick(commands) })),
    };
  });
}
