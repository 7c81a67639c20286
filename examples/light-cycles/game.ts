import { defineGame, type Random, type Tick } from "tickline/relay";

export const [WIDTH, HEIGHT] = [56, 36];
/** Cells are numbered row by row. Headings go clockwise: 1 is right and 4 is up. */
export const STEPS = [0, 1, WIDTH, -1, -WIDTH];
export const placeOf = (cell: number) => [cell % WIDTH, Math.floor(cell / WIDTH)] as const;

/** A trail starts at the head. While `wait` counts down, the cycle is parked and can't be hit. */
export type Cycle = { seat: number; score: number; heading: number; trail: number[]; length: number; wait: number };
export type State = { cycles: Cycle[]; orbs: number[] };
export type Burst = { seat: number; cells: number[] };

const inputs = { turn: [0, 4, "once"] } as const;
const anyCell = (random: Random) => random.integer(4, HEIGHT - 5) * WIDTH + random.integer(4, WIDTH - 5);
const isWall = ([x, y]: readonly number[]) => x === 0 || y === 0 || x === WIDTH - 1 || y === HEIGHT - 1;

function parked(random: Random) {
  const cell = anyCell(random);
  return { heading: cell % WIDTH < WIDTH / 2 ? 1 : 3, trail: [cell], length: 24, wait: 24 };
}

export const game = defineGame({
  name: "light-cycles",
  tickRate: 15,
  inputs,
  init: ({ random }): State => ({ cycles: [], orbs: Array.from({ length: 4 }, () => anyCell(random)) }),
  step(state, { players, joins, random, emit }: Tick<typeof inputs, never, Burst>) {
    for (const { seat } of joins) state.cycles.push({ seat, score: 0, ...parked(random) });
    state.cycles = state.cycles.filter((cycle) => players.some(({ seat }) => seat === cycle.seat));
    for (const cycle of state.cycles) {
      const turn = players.find(({ seat }) => seat === cycle.seat)?.input.turn;
      if (turn && (cycle.wait > 0 || turn % 2 !== cycle.heading % 2)) cycle.heading = turn;
      if (cycle.wait > 0 && --cycle.wait > 0) continue;
      cycle.trail = [cycle.trail[0] + STEPS[cycle.heading], ...cycle.trail.slice(0, cycle.length)];
      const orb = state.orbs.indexOf(cycle.trail[0]);
      if (orb < 0) continue;
      emit({ seat: cycle.seat, cells: state.orbs.splice(orb, 1, anyCell(random)) });
      cycle.score += 1;
      cycle.length += 12;
    }
    // All have moved before anyone crashes, so no seat wins a tie.
    const riding = state.cycles.filter(({ wait }) => wait === 0);
    const hitBy = (cycle: Cycle) =>
      riding.find((other) => other.trail.includes(cycle.trail[0], other === cycle ? 1 : 0));
    for (const { cycle, rival } of riding.map((cycle) => ({ cycle, rival: hitBy(cycle) }))) {
      if (!rival && !isWall(placeOf(cycle.trail[0]))) continue;
      if (rival && rival !== cycle) rival.score += 3;
      emit({ seat: cycle.seat, cells: cycle.trail });
      Object.assign(cycle, parked(random));
    }
  },
});
