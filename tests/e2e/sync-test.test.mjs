import assert from "node:assert/strict";
import { test } from "node:test";
import { programFor, scratchFile, tickline } from "./support/programs.mjs";

async function syncTest(words, ...more) {
  const { status, stdout } = await tickline(["sync-test", ...words.split(" "), ...more, "--json"]);
  return { status, ...JSON.parse(stdout) };
}

test("the built-in games pass, with random players or recorded ones", async () => {
  const random = await syncTest("--game plaza --frames 400 --players 16 --check-distance 2");
  assert.deepEqual([random.status, random.frames], [0, 400]);
  assert.ok(random.commands > 0 && random.leaves > 0 && random.rejoins > 0);

  const play = (x) => syncTest("--game arena --inputs", scratchFile("in.csv", `tick,player,move_x\n0,a,${x}`));
  const recorded = await play(127);
  assert.deepEqual([recorded.status, recorded.frames, recorded.leaves], [0, 3600, 0]);
  assert.notEqual((await play(-127)).final_checksum, recorded.final_checksum);
  assert.equal((await play(128)).status, 1);
});

test("a game's own program has the command, and fails on a member left out of the schema", async (t) => {
  const sound = await programFor(t, "tag_server", ["sync-test", "--json"]).ended();
  assert.deepEqual([sound.status, JSON.parse(sound.stdout).frames], [0, 3600]);

  const { status, stdout, stderr } = await programFor(t, "forgetful_server", ["sync-test", "--json"]).ended();
  const report = JSON.parse(stdout);
  assert.deepEqual([status, report.mismatched_frame, report.error.code], [1, 100, "checksum_mismatch"]);
  assert.match(stderr, /level is 1 without rollbacks and 0 with them; look for a member/);
});

for (const [words, pattern] of [
  ["--frames 10", /--game NAME is required/],
  ["--game arnea", /did you mean "arena"/],
  ["--game arena --frames 0", /--frames: .* 1 to/],
  ["--game arena --players 17", /--players: .* 1 to 16/],
  ["--game arena --check-distance 61", /--check-distance: .* 1 to 60/],
]) {
  test(`sync-test ${words} is wrong usage`, async () => {
    const { status, error } = await syncTest(words);
    assert.equal(status, 2);
    assert.match(error.message, pattern);
  });
}
