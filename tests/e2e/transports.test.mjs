import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { botsFor } from "./support/bots.mjs";
import { clientOf, waitFor } from "./support/browser.mjs";
import { programFor, tickline, until } from "./support/programs.mjs";
import { joinsOf, playsOn, sdkTab } from "./support/sdk-tab.mjs";
import { roomsOf, serverFor } from "./support/server.mjs";
import { proxyFor, siteFor } from "./support/sites.mjs";

const PLAZA = { world: "plaza" };
const transportOf = async (tab) => (await clientOf(tab)).transport;

test("native QUIC, WebTransport and WebSocket share a room, and each sees the others move", async (t) => {
  const site = await siteFor(t);
  const server = await serverFor(t, { command: ["tag_server"] });
  const native = programFor(t, "tag_client", [server.url]);
  const [, roomId] = await native.printed(/^joined room (\S+) over QUIC/m);
  const tabs = [
    await sdkTab(t, site, { url: server.url }),
    await sdkTab(t, site, { url: server.url, transport: "websocket" }),
  ];
  const clients = await Promise.all(tabs.map(clientOf));
  assert.deepEqual(
    clients.map(({ transport, roomId, seat }) => [transport, roomId, seat]),
    [
      ["webtransport", roomId, 1],
      ["websocket", roomId, 2],
    ],
  );

  // Each tab runs in a circle, and notes where it has seen each seat.
  for (const tab of tabs) {
    await tab.evaluate(() => {
      window.places = [new Set(), new Set(), new Set()];
      setInterval(() => {
        const angle = performance.now() / 700;
        window.tickline.client.setInput({ move_x: 127 * Math.cos(angle), move_y: 127 * Math.sin(angle) });
        for (const { owner, position } of window.tickline.world?.runners ?? []) {
          window.places[owner].add(`${Math.round(position.x)}, ${Math.round(position.y)}`);
        }
      }, 16);
    });
  }
  for (const tab of tabs) await waitFor(tab, () => window.places.every(({ size }) => size >= 3));
  const placesOf = (seat) => new Set(native.output().match(new RegExp(`^seat ${seat} at \\S+ \\S+`, "gm")));
  await until(() => placesOf(1).size >= 3 && placesOf(2).size >= 3, native.output);
  for (const tab of tabs) assert.deepEqual([(await clientOf(tab)).stats.decodeErrors, tab.profile.errors], [0, []]);
});

test("over WebTransport, a last command and the leave get out, also when the page goes", async (t) => {
  // Were the leave lost, the seat would be kept for the grace period.
  const server = await serverFor(t, { args: ["--grace-period", "1h"] });
  const watcher = await sdkTab(t, server.url, { ...PLAZA, transport: "websocket" });
  await watcher.evaluate(() => window.tickline.client.on("message", ({ data }) => Object.assign(window, data)));
  const exits = {
    leave: (tab) =>
      tab.evaluate(() => {
        for (const text of ["so", "long"]) window.tickline.client.send("say", { text });
        window.tickline.client.leave();
      }),
    navigate: (tab) => tab.goto(server.url),
    close: (tab) => tab.close({ runBeforeUnload: true }),
  };
  for (const [name, exit] of Object.entries(exits)) {
    const tab = await sdkTab(t, server.url, { ...PLAZA, transport: "webtransport" });
    await waitFor(watcher, () => window.tickline.world.avatars.length === 2);
    await exit(tab);
    await until(async () => (await roomsOf(server))[0].players === 1, `the leave on ${name}`);
    await waitFor(watcher, () => window.tickline.world.avatars.length === 1);
    assert.deepEqual(tab.profile.errors, []);
  }
  await waitFor(watcher, () => window.text === "long");
});

test("a stalled server keeps its QUIC clients, and a new one is found under its new certificate", async (t) => {
  const server = await serverFor(t);
  const tab = await sdkTab(t, server.url, PLAZA);
  const bots = await botsFor(t, server.url, ["--world", "plaza", "--players", 1, "--transport", "auto"]);
  process.kill(server.pid, "SIGSTOP");
  await sleep(3500);
  process.kill(server.pid, "SIGCONT");
  await playsOn(tab);
  const report = await bots.finish();
  assert.deepEqual([report.clients_on_quic, report.reconnects], [1, 0]);
  assert.deepEqual(await joinsOf(tab), [{ resumed: false, transport: "webtransport" }]);

  await server.stop();
  await serverFor(t, { port: server.port });
  await waitFor(tab, () => window.tickline.joins.length === 2);
  assert.equal(await transportOf(tab), "webtransport");
  await playsOn(tab);
});

test("WebTransport works with either interface for datagrams, and a stream cut anywhere", async (t) => {
  const server = await serverFor(t);
  const onlyNew = () => {
    const { prototype } = WebTransportDatagramDuplexStream;
    prototype.createWritable ??= Object.getOwnPropertyDescriptor(prototype, "writable").get;
    delete prototype.writable;
  };
  const onlyOld = () => delete WebTransportDatagramDuplexStream.prototype.createWritable;
  const byteByByte = () => {
    const { createBidirectionalStream } = WebTransport.prototype;
    const transform = (chunk, out) => {
      for (const byte of chunk) out.enqueue(Uint8Array.of(byte));
    };
    WebTransport.prototype.createBidirectionalStream = async function () {
      const { readable, writable } = await createBidirectionalStream.call(this);
      return { writable, readable: readable.pipeThrough(new TransformStream({ transform })) };
    };
  };
  for (const prepare of [onlyNew, onlyOld, byteByByte]) {
    await playsOn(await sdkTab(t, server.url, { ...PLAZA, transport: "webtransport" }, { prepare }));
  }
});

test("whatever is wrong with discovery, both SDKs play over WebSocket, and never take a wrong certificate", async (t) => {
  const server = await serverFor(t);
  const wrongPin = JSON.stringify({ quic: { port: server.port, certificate_hashes: ["ab".repeat(32)] } });
  const unpinned = JSON.stringify({ quic: { port: server.port, certificate_hashes: [] } });
  const faults = [
    [(response) => response.end(wrongPin), "bad_certificate"],
    [(response) => response.end(unpinned), "bad_certificate"],
    [(response) => response.end('{"quic": null}'), "unsupported"],
    [(response) => response.writeHead(404).end(), "unsupported"],
    [(response) => response.end("<html>"), "unsupported"],
    [(response) => response.writeHead(502).end(), "unreachable"],
    [() => "no answer at all"],
  ];
  for (const [onDiscovery, codeWhenForced] of faults) {
    const url = await proxyFor(t, server, { onDiscovery });
    const tab = await sdkTab(t, url, PLAZA);
    assert.equal(await transportOf(tab), "websocket", String(onDiscovery));
    await tab.profile.context.close();

    const bots = async (transport) => {
      const args = ["--world", "plaza", "--players", 1, "--seconds", 0.1, "--transport", transport, "--json"];
      return JSON.parse((await tickline(["bots", url, ...args])).stdout);
    };
    const report = await bots("auto");
    assert.deepEqual([report.clients_connected, report.clients_on_quic], [1, 0], String(onDiscovery));
    if (codeWhenForced) assert.equal((await bots("quic")).error?.code, codeWhenForced, String(onDiscovery));
  }
});
