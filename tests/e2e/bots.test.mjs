import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { botsFor } from "./support/bots.mjs";
import { scratchFile, tickline, until } from "./support/programs.mjs";
import { roomsOf, serverFor, snapshotsPass } from "./support/server.mjs";

async function failure(args) {
  const { status, stdout } = await tickline(["bots", ...args, "--json"]);
  const { code, message } = JSON.parse(stdout).error;
  return `${status} ${code}: ${message}`;
}

for (const transport of ["websocket", "quic"]) {
  test(`bots play a recording over ${transport} for the time given, and report`, async (t) => {
    const server = await serverFor(t);
    const inputs = scratchFile("in.csv", "tick,player,move_x,fire\n0,a,127,x\n30,a,-127,x\n60,a,0,x\n");
    const args = ["--world", "plaza", "--rooms", 2, "--players", 3, "--seconds", 2, "--transport", transport];
    const { status, stdout, stderr } = await tickline(["bots", server.url, ...args, "--inputs", inputs, "--json"]);
    assert.equal(status, 0, stderr);
    assert.match(stderr, /skipping "fire"/);
    assert.match(stderr, /^all connected/m);
    const report = JSON.parse(stdout);
    assert.deepEqual(
      [report.clients_connected, report.decode_errors, report.reconnects, report.seats_lost],
      [6, 0, 0, 0],
    );
    assert.ok(report.seconds >= 2);
    const rates = ["updates_received_per_client_s", "bytes_down_per_client_s", "bytes_up_per_client_s"];
    for (const key of [...rates, "server_ticks_per_s", "median_gap_ms"]) assert.ok(report[key] > 0, key);
    assert.equal(report.clients_on_quic, transport === "quic" ? 6 : 0);
    assert.ok(report.median_gap_ms <= report.p99_gap_ms && report.p99_gap_ms <= report.longest_gap_ms + 0.1);
    assert.ok(report.ping_ms >= 0);
    await until(async () => (await roomsOf(server)).every((room) => room.players === 0), "the bots to leave");
  });
}

test("rooms are spread over the servers, and Ctrl-C ends early with a report", async (t) => {
  const servers = [await serverFor(t), await serverFor(t)];
  const bots = await botsFor(t, servers.map(({ url }) => url).join(), [
    "--world",
    "arena",
    "--rooms",
    3,
    "--players",
    2,
  ]);
  const seats = async (server) => (await roomsOf(server)).map((room) => `${room.players}/${room.capacity}`);
  assert.deepEqual(await Promise.all(servers.map(seats)), [["2/2", "2/2"], ["2/2"]]);
  assert.ok((await bots.finish()).seconds < 600);
});

test("bots get back into a restarted server, in their own rooms", async (t) => {
  const first = await serverFor(t);
  const bots = await botsFor(t, first.url, ["--world", "plaza", "--players", 3]);
  const [{ id }] = await roomsOf(first);
  await first.kill();
  const second = await serverFor(t, { port: first.port });
  await until(async () => (await roomsOf(second)).some((room) => room.id === id && room.players === 3), "the bots");
  await snapshotsPass(second, 200);
  const report = await bots.finish();
  assert.deepEqual([report.clients_connected, report.reconnects, report.seats_lost], [3, 3, 3]);
});

test("a gap that is still open at the end counts", async (t) => {
  const server = await serverFor(t);
  const bots = await botsFor(t, server.url, ["--world", "plaza"]);
  await server.kill();
  await sleep(3000);
  const report = await bots.finish();
  assert.equal(report.clients_connected, 0);
  assert.ok(report.longest_gap_ms > 1000);
});

test("a refusal, a refused file and a missing server end with 1", async (t) => {
  const server = await serverFor(t);
  const { url } = server;
  assert.match(await failure([url, "--world", "plasa"]), /^1 world_not_found: .*plaza, arena/);
  assert.match(await failure([url, "--world", "arena", "--players", 17]), /^1 .*from 1 to 16/);
  assert.match(await failure([url, "--world", "arena", "--join", "nowhere"]), /^1 room_not_found/);
  const inputs = scratchFile("in.csv", "tick,player,move_x\n0,0,500\n");
  assert.match(await failure([url, "--world", "plaza", "--inputs", inputs]), /^1 .*in\.csv:2: .*-127 to 127/);
  assert.match(await failure([url, "--world", "plaza", "--ca-file", inputs]), /^1 .*in\.csv/);
  await server.stop();
  assert.match(await failure([url, "--world", "plaza"]), /^1 unreachable: .*connection refused/);
});

test("wrong usage ends with 2", async (t) => {
  const { url } = await serverFor(t);
  assert.match(await failure(["--world", "plaza"]), /^2 usage: URL.* is required/);
  assert.match(await failure([url]), /^2 usage: --world/);
  assert.match(await failure([url, "--world", "plaza", "--transport", "udp"]), /^2 .*"websocket", "quic", "auto"/);
  assert.match(await failure([url, "--world", "plaza", "--seconds", "nan"]), /^2 usage: --seconds/);
  assert.match(await failure([url, "--world", "plaza", "--rooms", 1000, "--players", 100]), /^2 .*up to 20000/);
});
