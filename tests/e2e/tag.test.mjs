import assert from "node:assert/strict";
import { test } from "node:test";
import { botsFor } from "./support/bots.mjs";
import { programFor } from "./support/programs.mjs";
import { roomsOf, serverFor, snapshotsPass } from "./support/server.mjs";

test("one player hosts from its own loop, and another joins and is tagged", async (t) => {
  const host = programFor(t, "tag_host", [0]);
  const [url] = await host.printed(/http:\S+(?=\s)/);
  const client = programFor(t, "tag_client", [url]);
  await host.printed(/players: 2/);
  await client.printed(/^tagged: seat \d/m);
  await client.printed(/^seat \d at .* has 1/m);
});

test("a dedicated server takes clients, bots and the options of tickline serve", async (t) => {
  const server = await serverFor(t, { command: ["tag_server"], args: ["--tick-rate", 30] });
  assert.match(server.output(), /Serving tag at/);
  const clients = [1, 2].map(() => programFor(t, "tag_client", [server.url]));
  for (const client of clients) await client.printed(/^tagged: seat \d/m);
  const [room] = await roomsOf(server);
  assert.deepEqual([room.world_id, room.players, room.tick_rate], ["tag", 2, 30]);

  const bots = await botsFor(t, server.url, ["--world", "tag", "--join", room.id, "--players", 2]);
  await snapshotsPass(server, 100);
  await clients[0].printed(/^seat 3 at/m);
  assert.equal((await bots.finish()).clients_connected, 2);
  assert.equal((await server.stop()).status, 0);
});

test("a client at the wrong server says so", async (t) => {
  const { status, stderr } = await programFor(t, "tag_client", [(await serverFor(t)).url]).ended();
  assert.equal(status, 1);
  assert.match(stderr, /there is no world "tag"/);
});
