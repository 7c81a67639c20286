import "./support/own-network.mjs";
import assert from "node:assert/strict";
import { test } from "node:test";
import { CLIENT_ADDRESS, createLan, SERVER_ADDRESS } from "../../tools/lan.mjs";
import { botsFor } from "./support/bots.mjs";
import { clientOf, profileFor, waitFor, walkInSightOf } from "./support/browser.mjs";
import { programFor, until } from "./support/programs.mjs";
import { joinsOf, playsOn, sdkTab } from "./support/sdk-tab.mjs";
import { healthOf, serverFor, snapshotsPass } from "./support/server.mjs";
import { siteFor } from "./support/sites.mjs";

const UDP = "meta l4proto udp";
const OTHER_ADDRESS = "10.77.0.3";

/** A server on the other machine. Tabs take their page from this one, since WebTransport needs a secure context. */
async function lanFor(t, command) {
  const lan = await createLan();
  t.after(() => lan.close());
  const site = await siteFor(t);
  const { prefix } = lan.server;
  const server = await serverFor(t, { command, host: SERVER_ADDRESS, prefix });
  return {
    lan,
    server,
    openTab: (options) => sdkTab(t, site, { url: server.url, ...options }),
    startBots: (transport) => botsFor(t, server.url, ["--world", "plaza", "--players", 2, "--transport", transport]),
  };
}

async function assertBots(bots, { onQuic, reconnects }) {
  const report = await bots.finish();
  assert.deepEqual(
    [report.clients_connected, report.clients_on_quic, report.reconnects, report.seats_lost, report.decode_errors],
    [2, onQuic, reconnects, 0, 0],
  );
  return report;
}

test("QUIC clients join and play on while a tenth of the packets are lost", async (t) => {
  const { lan, openTab, startBots } = await lanFor(t);
  lan.lose(10);
  const [tab, bots] = await Promise.all([openTab({ world: "plaza", transport: "webtransport" }), startBots("quic")]);
  await until(() => lan.client.counters()[1] > 50 && lan.server.counters()[1] > 50, "packets to be lost");
  await playsOn(tab);
  assert.deepEqual(await joinsOf(tab), [{ resumed: false, transport: "webtransport" }]);
  assert.equal((await clientOf(tab)).stats.decodeErrors, 0);
  assert.ok((await assertBots(bots, { onQuic: 2, reconnects: 0 })).updates_received_per_client_s > 0);
});

test("with UDP dropped silently, both SDKs fall back", async (t) => {
  const { lan, server, openTab } = await lanFor(t, ["tag_server"]);
  lan.filter(`${UDP} counter drop`);
  const native = programFor(t, "tag_client", [server.url]);
  await native.printed(/^joined room \S+ over WebSocket/m);
  const [droppedBefore] = lan.server.counters();
  const tab = await openTab();
  assert.deepEqual(await joinsOf(tab), [{ resumed: false, transport: "websocket" }]);
  await native.printed(/^seat 1 at/m);
  assert.ok(droppedBefore > 0 && lan.server.counters()[0] > droppedBefore, "each has tried UDP");
  assert.deepEqual(tab.profile.errors, []);
});

test("UDP cut in mid-game leads to WebSocket, in the same seat", async (t) => {
  const { lan, server, openTab, startBots } = await lanFor(t);
  const [tab, bots] = [await openTab({ world: "plaza" }), await startBots("auto")];
  await playsOn(tab);
  lan.filter(`${UDP} drop`);
  await waitFor(tab, () => window.tickline.joins.length === 2);
  assert.deepEqual(await joinsOf(tab), [
    { resumed: false, transport: "webtransport" },
    { resumed: true, transport: "websocket" },
  ]);
  await playsOn(tab);
  await until(async () => (await healthOf(server)).connections_by_transport.websocket === 3, "the bots");
  await snapshotsPass(server, 100);
  t.diagnostic(`the longest gap was ${(await assertBots(bots, { onQuic: 0, reconnects: 2 })).longest_gap_ms} ms`);
});

test("UDP that carries a handshake and then nothing leads to WebSocket", async (t) => {
  const { lan, openTab, startBots } = await lanFor(t);
  // A packet's first bit is set only during the handshake.
  lan.filter(`${UDP} @th,64,1 1 counter accept`, `${UDP} drop`);
  const [tab, bots] = await Promise.all([openTab({ world: "plaza" }), startBots("auto")]);
  await playsOn(tab);
  assert.equal((await clientOf(tab)).transport, "websocket");
  await assertBots(bots, { onQuic: 0, reconnects: 0 });
  assert.ok(lan.client.counters()[0] > 0);
});

test("clients keep their connections when a NAT gives them another address", async (t) => {
  const { lan, server, openTab, startBots } = await lanFor(t);
  // Only the server is told of the new address: the client's machine sees no change.
  const [, hardware] = lan.client.ip(`link show ${lan.client.device}`).match(/ether (\S+)/);
  lan.server.ip(`neighbour add ${OTHER_ADDRESS} lladdr ${hardware} dev ${lan.server.device}`);
  const [tab, bots] = [await openTab({ world: "plaza", transport: "webtransport" }), await startBots("quic")];
  await playsOn(tab);
  lan.client.filter(
    [`${UDP} ip daddr ${CLIENT_ADDRESS} drop`, `${UDP} counter ip daddr set ${CLIENT_ADDRESS}`],
    [`${UDP} ip saddr set ${OTHER_ADDRESS}`],
  );
  await snapshotsPass(server, 600);
  await playsOn(tab);
  assert.ok(lan.client.counters()[0] > 100);
  assert.equal((await joinsOf(tab)).length, 1);
  await assertBots(bots, { onQuic: 2, reconnects: 0 });
});

test("a page over plain HTTP from another machine plays, and asks for no discovery", async (t) => {
  const { server } = await lanFor(t);
  const profile = await profileFor(t, server.url);
  const page = await profile.open("/plaza/");
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await walkInSightOf(page, [page]);
  await waitFor(page, () => document.querySelector("#transport").textContent === "WebSocket");
  assert.deepEqual([profile.errors, profile.requests.filter((url) => url.endsWith("/v1/transports"))], [[], []]);
});

// Last, because Chromium drops its requests for a while after such a change.
test("a native client keeps its connection when its own address changes", async (t) => {
  const { lan, server, startBots } = await lanFor(t);
  const bots = await startBots("quic");
  await snapshotsPass(server, 60);
  lan.client.ip(`address delete ${CLIENT_ADDRESS}/24 dev ${lan.client.device}`);
  lan.client.ip(`address add ${OTHER_ADDRESS}/24 dev ${lan.client.device}`);
  lan.client.filter([`${UDP} counter`]);
  await until(() => lan.client.counters()[0] > 200, "packets at the new address");
  await assertBots(bots, { onQuic: 2, reconnects: 0 });
});
