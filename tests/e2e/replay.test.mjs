import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { agreedResults, headlessArena } from "./support/arena.mjs";
import { botsFor } from "./support/bots.mjs";
import { newLogPath, recordedRun, reportOf } from "./support/logs.mjs";
import { programFor, scratchFile, scratchFolder, tickline } from "./support/programs.mjs";
import { serverFor, snapshotsPass } from "./support/server.mjs";

const replay = (log, ...more) => reportOf(["replay", log, ...more]);
const replayBytes = (bytes) => replay(scratchFile("changed.tlog", bytes));

function assertRefused(report, code, message) {
  assert.deepEqual([report.status, report.error?.code, report.final_checksum], [1, code, undefined], report.stderr);
  assert.match(report.stderr, message);
}

for (const model of ["authoritative", "relay", "p2p"]) {
  test(`a simulated ${model} match replays to its checksum, and its log verifies`, async () => {
    const run = await recordedRun(model, { more: ["--drop", "2@300"] });
    const played = await replay(run.log);
    assert.deepEqual(
      [played.status, played.model, played.game, played.ticks, played.ended, played.final_checksum],
      [0, model, "arena", 700, true, run.final_checksum],
    );
    assert.ok(played.checksums_checked >= 9);
    assert.equal((await reportOf(["log", "verify", run.log])).signed_to, 700);

    const half = await replay(run.log, "--to-tick", 350);
    assert.deepEqual([half.status, half.ticks], [0, 350]);
    assert.equal(
      half.final_checksum,
      (await recordedRun(model, { ticks: 350, more: ["--drop", "2@300"] })).final_checksum,
    );
    assertRefused(await replay(run.log, "--to-tick", 701), "no_such_tick", /stops at tick 700/);
  });
}

test("a run that starts late in its count replays, and the same run gives the same file", async () => {
  for (const model of ["authoritative", "p2p"]) {
    const record = () => recordedRun(model, { game: "plaza", ticks: 100, more: ["--start-tick", 2 ** 32 - 50] });
    const run = await record();
    const played = await replay(run.log);
    assert.deepEqual([played.ticks, played.last_tick, played.final_checksum], [100, 2 ** 32 + 50, run.final_checksum]);
    assert.deepEqual(readFileSync((await record()).log), readFileSync(run.log));
    assertRefused(await replay(run.log, "--to-tick", 5), "no_such_tick", /starts after tick 4294967246/);
  }
});

test("--record replaces a log, and no other file", async () => {
  const simulate = (path) => reportOf(["simulate", "--game", "arena", "--ticks", 60, "--record", path]);
  const { log } = await recordedRun("p2p", { ticks: 100 });
  assert.equal((await simulate(log)).final_checksum, (await replay(log)).final_checksum);
  const notes = scratchFile("notes.txt", "precious");
  assertRefused(await simulate(notes), "file_error", /something other than a log/);
  assert.equal(readFileSync(notes, "utf8"), "precious");
  assertRefused(await simulate(`${scratchFolder()}/no/folder.tlog`), "file_error", /No such file/);
});

function crc32c(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  }
  return ~crc >>> 0;
}

/** Lets `change` at the body of the first record that `matches`, and mends its CRC. */
function withRecordChanged(log, matches, change) {
  const bytes = Buffer.from(log);
  for (let at = 8; ; ) {
    const lengthBytes = bytes[at] < 128 ? 1 : 2;
    const end = at + lengthBytes + (lengthBytes === 1 ? bytes[at] : (bytes[at] & 127) | (bytes[at + 1] << 7));
    const body = bytes.subarray(at + lengthBytes, end);
    if (matches(body, at)) {
      change(body, at, bytes);
      bytes.writeUInt32LE(crc32c(bytes.subarray(at, end)), end);
      return bytes;
    }
    at = end + 4;
  }
}

test("a bad log is refused with its cause, and one that was cut off replays", async () => {
  const log = readFileSync((await recordedRun("p2p")).log);
  const [HEADER, TICK] = [1, 2];
  const inHeader = (change) => withRecordChanged(log, ([type]) => type === HEADER, change);
  const schemaHashAt = (body) => body.indexOf("arena") + "arena".length + 1;
  const inTheMiddle = (change) => withRecordChanged(log, ([type], at) => type === TICK && at > 5000, change);

  assertRefused(await replay(`${scratchFolder()}/none.tlog`), "file_not_found", /none\.tlog/);
  assertRefused(await replayBytes("tick,player\n0,0\n"), "not_a_log", /not a Tickline log/);
  assertRefused(await replayBytes(""), "log_cut_short", /empty/);
  assertRefused(await replayBytes(Buffer.from(log).fill(2, 7, 8)), "log_version", /version 2/);
  assertRefused(await replayBytes(Buffer.from(log).fill(0x55, 5000, 5003)), "log_damaged", /at byte \d+, after tick/);
  assertRefused(await replayBytes(inTheMiddle((_, at, all) => all.fill(0xff, at, at + 2))), "log_damaged", /at byte/);
  assertRefused(
    await replayBytes(inHeader((body) => body.write("chess", body.indexOf("arena")))),
    "unknown_game",
    /"chess"/,
  );
  assertRefused(await replayBytes(inHeader((body) => body[schemaHashAt(body)]++)), "schema_mismatch", /another schema/);
  const scripted = inHeader((body) => body.fill(0, schemaHashAt(body), schemaHashAt(body) + 8));
  assertRefused(await replayBytes(scripted), "unknown_game", /TypeScript replays with the SDK/);

  const reseeded = await replayBytes(inHeader((body) => body[schemaHashAt(body) + 11]++));
  assertRefused(reseeded, "checksum_mismatch", /tick 60 differs/);
  assert.equal(reseeded.mismatched_tick, 60);

  const unwritten = await replayBytes(Buffer.concat([log.subarray(0, 5000), Buffer.alloc(600)]));
  assert.deepEqual([unwritten.status, unwritten.ended], [0, false], unwritten.stderr);
  const cut = await replayBytes(log.subarray(0, 5000));
  assert.deepEqual([cut.status, cut.ended, cut.ticks > 60 && cut.ticks < 700], [0, false, true], cut.stderr);
  assert.equal((await tickline(["replay"])).status, 2);
});

test("a game's own server replays the log that it left when it was killed", async (t) => {
  const data = scratchFolder();
  const server = await serverFor(t, { command: ["tag_server"], args: ["--data", data] });
  await botsFor(t, server.url, ["--world", "tag", "--players", 2]);
  await snapshotsPass(server, 150);
  const headers = { authorization: `Bearer ${readFileSync(`${data}/admin-token`, "utf8").split("\n")[1]}` };
  const { logs } = await (await fetch(`${server.url}/v1/logs`, { headers })).json();
  await server.kill();

  const log = `${data}/logs/live/${logs[0].id}.tlog`;
  const { status, stdout, stderr } = await programFor(t, "tag_server", ["replay", log, "--json"]).ended();
  const played = JSON.parse(stdout);
  assert.deepEqual([status, played.game, played.ended, played.checksums_checked > 0], [0, "tag", false, true], stderr);
  assertRefused(await replay(log), "unknown_game", /"tag".*that game's own program/);
});

test("both peers and a late spectator record one match", async (t) => {
  const logs = [newLogPath(), newLogPath(), newLogPath()];
  const env = { ARENA_SECRET: "for the players", ARENA_SPECTATOR_SECRET: "for those who watch" };
  const start = (words, log) => headlessArena(t, [...words, "--listen", "127.0.0.1:0", "--record", log], 240, { env });
  const first = start(["play", "me", "any"], logs[0]);
  const address = `127.0.0.1:${(await first.printed(/UDP port (\d+)\n/))[1]}`;
  const second = start(["play", address, "me"], logs[1]);
  await first.printed(/^frame /m);
  const [{ checksum }] = await agreedResults([first, second, start(["watch", address], logs[2])]);
  for (const log of logs) {
    const played = await replay(log, "--to-tick", 240);
    assert.deepEqual([played.status, played.ended, played.final_checksum], [0, true, checksum], played.stderr);
  }
  assert.equal((await reportOf(["log", "verify", logs[0]])).ok, true);

  writeFileSync(logs[0], "precious");
  assert.equal((await start(["play", "me", "any"], logs[0]).ended()).status, 2);
});
