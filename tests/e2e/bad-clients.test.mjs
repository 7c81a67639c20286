// One client misbehaves in a room of bots, on a server with the default settings.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as breathe } from "node:timers/promises";
import { botsFor } from "./support/bots.mjs";
import { until } from "./support/programs.mjs";
import { openRoom, TYPE } from "./support/raw-client.mjs";
import { healthOf, serverFor, snapshotsPass } from "./support/server.mjs";

const BOTS = 8;
const FLOOD_MS = 5000;
// An acknowledgement, a tick, and then the bits that say: nothing lost, one input, all at rest.
const INPUT = Buffer.from([TYPE.input, 0, 0, 1, 0, 0b111]);

async function roomWithBots(t) {
  const server = await serverFor(t);
  const client = await openRoom(server);
  t.after(() => client.socket.terminate());
  const bots = await botsFor(t, server.url, ["--world", "plaza", "--join", client.room, "--players", BOTS]);
  return { server, client, bots };
}

async function assertNobodyElseNoticed(server, bots) {
  await snapshotsPass(server, 30 * BOTS);
  const report = await bots.finish();
  assert.deepEqual([report.clients_connected, report.reconnects, report.decode_errors], [BOTS, 0, 0]);
  const { refusals, malformed_packets } = await healthOf(server);
  assert.deepEqual({ refusals, malformed_packets }, { refusals: 1, malformed_packets: 0 });
  assert.ok(server.output().split("\n").length < 10, server.output());
}

test("a client that stops reading but keeps pinging is closed with a reason", async (t) => {
  const { server, client, bots } = await roomWithBots(t);
  client.socket.pause();
  await server.printed(/too_slow/);
  client.socket.resume();
  await until(() => client.closed, "the close");
  assert.deepEqual([client.refusal?.code, client.closed.reason], ["too_slow", "too_slow"]);
  assert.ok((await healthOf(server)).snapshots_skipped > 0);
  await assertNobodyElseNoticed(server, bots);
});

test("a client that floods inputs is dropped", async (t) => {
  const { server, client, bots } = await roomWithBots(t);
  for (const end = Date.now() + FLOOD_MS; !client.refusal && !client.closed && Date.now() < end; await breathe()) {
    for (let i = 0; i < 1000 && client.socket.bufferedAmount < 1e6; i++) client.socket.send(INPUT);
  }
  await until(() => client.closed, "the close");
  assert.equal(client.refusal?.code, "too_many_messages");
  await assertNobodyElseNoticed(server, bots);
});
