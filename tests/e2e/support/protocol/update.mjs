// Decodes one row from up to three earlier ones.
import { bitsFor, modulo, round, signed } from "./bits.mjs";

function diff({ moves, max }, p, q) {
  const half = (max + 1) / 2;
  return moves === "circular" ? modulo(p - q + half, max + 1) - half : p - q;
}

const wrap = ({ moves, max }, value) => (moves === "circular" ? modulo(value, max + 1) : value);

/** Rewrites the quaternion whose index is `row[at]` to leave out the component `index`. */
function restate(row, at, { limit, unit }, index) {
  if (row[at] === index) return;
  const steps = row.slice(at + 1, at + 4).map((part) => part - limit);
  const squares = steps.reduce((sum, step) => sum + step * step, 0);
  steps.splice(row[at], 0, Math.sqrt(Math.max(unit * unit - squares, 0)));
  const sign = steps.splice(index, 1)[0] < 0 ? -1 : 1;
  row.splice(at, 4, index, ...steps.map((step) => round(sign * step) + limit));
}

function readActive(reader, lane, [a, b, c], { age, second, third }) {
  const g2 = Math.max(second, 1);
  const g3 = Math.max(third, 1);
  const bend = (age * (age + g2)) / (g2 * (g2 + g3));
  const recent = diff(lane, a, b);
  const change = third === 0 ? 0 : recent - diff(lane, b, c) * (g2 / g3);
  const trust = recent === 0 ? 0 : age < 3 ? 0.5 : Math.abs(change) > 1 ? 1 : 0;
  let guess = a + round(recent * (age / g2) + trust * change * bend);
  if (lane.moves === "linear") guess = Math.min(Math.max(guess, 0), lane.max);
  const order = Math.min(bitsFor(Math.floor((Math.abs(change) * bend) / 2 + age / 3)), lane.bits);
  const residual = signed(reader.golomb(order));
  const rising = change > 0 || (change === 0 && recent > 0);
  return wrap(lane, rising ? guess - residual : guess + residual);
}

function readSurprises(reader, lanes, row, quiet, used) {
  let next = 0;
  do {
    next += reader.golomb(0);
    const at = quiet[next++];
    if (at === undefined) throw new Error("a surprise is past the last lane");
    const lane = lanes[at];
    used.add(`${lane.moves} surprise`);
    if (lane.moves === "discrete") row[at] = reader.u(lane.bits);
    else row[at] = wrap(lane, row[at] + signed(reader.golomb(Math.min(Math.floor(lane.bits / 4), 3)) + 1));
  } while (reader.flag());
}

/** `earlier` is the rows A, B and C. `used` gathers the names of the codings that were met. */
export function readUpdate(reader, { lanes, earlier, baseline, surprising, used }) {
  const past = earlier.map((row) => [...row]);
  const quaternions = [...lanes.keys()].filter((at) => lanes[at].moves === "index");
  const newIndices = surprising && quaternions.length > 0 && reader.flag();
  for (const at of quaternions) {
    const index = newIndices ? reader.u(2) : past[0][at];
    if (index !== past[0][at]) used.add("quaternion index change");
    for (const row of past) restate(row, at, lanes[at], index);
  }
  const surprises = newIndices ? reader.flag() : surprising;

  const row = [...past[0]];
  const quiet = [];
  for (const [at, lane] of lanes.entries()) {
    if (lane.moves === "index") continue;
    const values = past.map((old) => old[at]);
    if (lane.moves === "discrete" || values.every((value) => value === values[0])) {
      quiet.push(at);
    } else {
      used.add(`${lane.moves} residual`);
      row[at] = readActive(reader, lane, values, baseline);
    }
  }
  if (surprises) readSurprises(reader, lanes, row, quiet, used);
  return row;
}
