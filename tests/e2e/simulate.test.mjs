import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchFile, tickline } from "./support/programs.mjs";

const RUN = "--model authoritative --game arena --players 4 --ticks 300 --rtt-ms 120 --jitter-ms 20 --loss 0.1";

async function simulate(words, ...more) {
  const { status, stdout, stderr } = await tickline(["simulate", ...`${RUN} ${words}`.split(" "), ...more, "--json"]);
  return { status, stderr, ...JSON.parse(stdout) };
}

test("the same seed gives the same run, and another seed another", async () => {
  const first = await simulate("--seed 7");
  assert.deepEqual([first.status, first.ticks, first.mismatches, first.stalled_ticks], [0, 300, 0, 0]);
  assert.ok(first.states_compared > 0 && first.bytes_down_per_client_s > 0);
  assert.match(first.final_checksum, /^[0-9a-f]{16}$/);
  assert.deepEqual(await simulate("--seed 7"), first);
  assert.notEqual((await simulate("--seed 8")).final_checksum, first.final_checksum);
});

test("late ticks, damage and dropped players cause no mismatch", async () => {
  const run = await simulate(`--game plaza --start-tick ${2 ** 40} --corrupt 0.05 --drop 0@100 --drop 3@120`);
  assert.deepEqual([run.status, run.mismatches, run.decode_errors, run.clients_connected], [0, 0, 0, 2]);
});

test("an inputs file steers, in whatever order its rows are", async () => {
  const play = (rows) => simulate("--inputs", scratchFile("in.csv", `tick,player,move_x,wave\n${rows.join("\n")}`));
  const rows = ["0,a,127,", "0,b,-127,", "50,a,0,", "90,b,20,"];
  const run = await play(rows);
  assert.match(run.stderr, /skipping "wave"/);
  assert.equal((await play([...rows].reverse())).final_checksum, run.final_checksum);
  assert.notEqual((await play(["0,a,0,"])).final_checksum, run.final_checksum);

  const refused = await play([...rows, "0,a,1,"]);
  assert.equal(refused.status, 1);
  assert.match(refused.error.message, /in\.csv:6: /);
});

for (const [words, pattern] of [
  ["--model relay", /not supported yet/],
  ["--model p2p", /not supported yet/],
  ["--game robots", /not supported yet/],
  ["--game arnea", /did you mean "arena"/],
  ["--players 17", /--players: .* 1 to 16/],
  ["--ticks 0", /--ticks: .* 1 to/],
  ["--ticks 1e30", /--ticks: .* 1 to/],
  ["--seed -1", /--seed: .* 0 to/],
  [`--start-tick ${2 ** 40 + 1}`, /0 to 1099511627776/],
  ["--loss NaN", /--loss: .* 0 to 1/],
  ["--corrupt 1.5", /--corrupt: .* 0 to 1/],
  ["--rtt-ms -5", /--rtt-ms: .* 0 to/],
  ["--jitter-ms inf", /--jitter-ms: .* 0 to/],
  ["--drop 4@10", /player from 0 to 3/],
  ["--drop 1@300", /tick from 0 to 299/],
  ["--drop 1", /PLAYER@TICK/],
]) {
  test(`${words} is wrong usage`, async () => {
    const { status, error } = await simulate(words);
    assert.equal(status, 2);
    assert.match(error.message, pattern);
  });
}
