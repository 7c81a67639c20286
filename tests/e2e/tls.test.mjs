import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { copyFileSync, readFileSync, renameSync, statSync, symlinkSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { makeAuthority, openssl } from "./support/authority.mjs";
import { botsFor } from "./support/bots.mjs";
import { launchChromium } from "./support/browser.mjs";
import { scratchFile, scratchFolder, startProgram, tickline, until } from "./support/programs.mjs";
import { openRoom } from "./support/raw-client.mjs";
import { healthOf } from "./support/server.mjs";
import { BLANK_PAGE, siteFor } from "./support/sites.mjs";

const ONE_BOT = ["--world", "plaza", "--rooms", 1, "--players", 1];
const root = makeAuthority();
const flagsFor = ({ cert, key }) => ["--tls-cert", cert, "--tls-key", key];
const fingerprintOf = ({ pem }) => new X509Certificate(pem).fingerprint256;

/** Its `url` is the plain one, which works from this machine whether or not it has a certificate. */
async function serverFor(t, { args = [], data = scratchFolder(), listen = "127.0.0.1:0" } = {}) {
  const server = startProgram("tickline", ["serve", "--listen", listen, "--data", data, ...args]);
  t.after(() => server.kill());
  const [, host, port] = await server.printed(/Serving .* at https?:\/\/(\S+):(\d+)\s/);
  return { ...server, port: Number(port), url: `http://${host}:${port}` };
}

/** One request on a connection of its own. */
async function get(url, options = {}) {
  const client = url.startsWith("https") ? https : http;
  const [response] = await once(client.get(url, { ca: root.pem, agent: false, ...options }), "response");
  const fingerprint = response.socket.getPeerCertificate?.().fingerprint256;
  const chunks = [];
  for await (const chunk of response) chunks.push(chunk);
  return {
    status: response.statusCode,
    headers: response.headers,
    body: Buffer.concat(chunks).toString(),
    fingerprint,
  };
}

const quicOf = async (url, options) => JSON.parse((await get(`${url}/v1/transports`, options)).body).quic;

/** "challenged" once the server has spoken, or else the error. */
function upgrade(url, options) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/v1/connect`, { ca: root.pem, ...options });
  return once(socket, "message")
    .then(
      () => "challenged",
      (error) => error.message,
    )
    .finally(() => socket.terminate());
}

test("the self-signed certificate is published, kept privately, and the same after a restart", async (t) => {
  const data = join(scratchFolder(), "data");
  const first = await serverFor(t, { data });
  const quic = await quicOf(first.url);
  await first.stop();
  const second = await serverFor(t, { data });
  assert.deepEqual(await quicOf(second.url), { port: second.port, certificate_hashes: quic.certificate_hashes });
  const file = join(data, "certificates");
  assert.equal(statSync(file).mode & 0o777, 0o600);
  const kept = new X509Certificate(readFileSync(file));
  assert.equal(quic.certificate_hashes[0], kept.fingerprint256.replaceAll(":", "").toLowerCase());
  assert.equal((await get(`${second.url}/v1/transports`)).headers["cache-control"], "no-store");
});

test("a server that can't keep its certificate, or is without its UDP port, says so and serves", async (t) => {
  const unwritable = await serverFor(t, { data: dirname(scratchFile("certificates", "damaged")) });
  await unwritable.printed(/kept in memory only/);
  assert.equal((await quicOf(unwritable.url)).certificate_hashes.length, 2);

  const withoutQuic = await serverFor(t, { args: ["--no-quic"] });
  assert.equal(await quicOf(withoutQuic.url), null);
  const udp = createSocket("udp4").bind(withoutQuic.port, "127.0.0.1");
  t.after(() => udp.close());
  await once(udp, "listening");
  await withoutQuic.stop();
  const crowded = await serverFor(t, { listen: `127.0.0.1:${withoutQuic.port}` });
  await crowded.printed(/serving WebSocket only.*in use/);
  assert.equal(await quicOf(crowded.url), null);
  assert.equal(await upgrade(crowded.url), "challenged");
});

test("an operator's RSA chain, in one file and upside down, serves HTTPS and WSS", async (t) => {
  const intermediate = makeAuthority(root);
  const own = intermediate.issue(["game.test", "localhost"], { rsa: true });
  const file = scratchFile("all.pem", (intermediate.pem + readFileSync(own.key) + own.pem).replaceAll("\n", "\r\n"));
  const page = "0123456789".repeat(300_000);
  const server = await serverFor(t, { args: ["--tls-cert", file, "--web", dirname(scratchFile("index.html", page))] });
  await server.printed(/Serving .* at https:/);
  const url = `https://localhost:${server.port}`;
  for (const maxVersion of ["TLSv1.2", "TLSv1.3"]) {
    assert.ok((await get(url, { maxVersion, family: 4 })).body === page);
    assert.equal(await upgrade(url, { maxVersion, family: 4 }), "challenged");
  }
  const old = { minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "DEFAULT@SECLEVEL=0", family: 4 };
  await assert.rejects(get(url, old), /alert/);

  assert.deepEqual((await quicOf(url, { family: 4 })).certificate_hashes, []);
  // A tool on this machine needs no TLS, and one that dials an address that the certificate lacks gets pins.
  assert.equal((await quicOf(server.url)).certificate_hashes.length, 3);
});

test("a renewed certificate is picked up under a connected player, and a bad one is not", async (t) => {
  const [first, second] = [root.issue(["127.0.0.1"]), root.issue(["127.0.0.1"])];
  const live = scratchFolder();
  const links = { cert: join(live, "fullchain.pem"), key: join(live, "privkey.pem") };
  function point(part, pair) {
    symlinkSync(pair[part], join(live, "new"));
    renameSync(join(live, "new"), links[part]);
  }
  point("cert", first);
  point("key", first);
  const server = await serverFor(t, { args: flagsFor(links) });
  const url = `https://127.0.0.1:${server.port}`;
  const shown = async () => (await get(`${url}/healthz`)).fingerprint;
  const player = await openRoom(server, { tls: { ca: root.pem } });
  const bots = await botsFor(t, url, [...ONE_BOT, "--transport", "quic", "--ca-file", root.cert]);

  point("cert", second);
  await server.printed(/the old certificate stays in use: the key in .* does not belong/);
  assert.equal(await shown(), fingerprintOf(first));
  point("key", second);
  await server.printed(/reloaded the certificate/);
  assert.equal(await shown(), fingerprintOf(second));
  server.child.kill("SIGHUP");
  await server.printed(/reloaded the certificate[\s\S]*reloaded the certificate/);

  await Promise.race([once(player.socket, "message"), once(player.socket, "close")]);
  assert.equal(player.socket.readyState, WebSocket.OPEN);
  assert.deepEqual((await healthOf(server)).connections_by_transport, { websocket: 1, quic: 1 });
  assert.equal((await bots.finish()).reconnects, 0);
  await botsFor(t, url, [...ONE_BOT, "--transport", "quic", "--ca-file", root.cert]);
  player.socket.terminate();
});

test("files that can't be used stop the start, with the cause", async () => {
  const own = root.issue(["game.test"]);
  const [encrypted, der] = [join(scratchFolder(), "key.pem"), join(scratchFolder(), "cert.der")];
  openssl("pkey", "-in", own.key, "-out", encrypted, "-aes256", "-passout", "pass:secret");
  openssl("x509", "-in", own.cert, "-out", der, "-outform", "der");
  for (const [args, status, cause] of [
    [flagsFor({ cert: own.key, key: own.cert }), 1, /swap them/],
    [flagsFor({ ...own, key: root.key }), 1, /does not belong/],
    [flagsFor({ ...own, key: encrypted }), 1, /is encrypted/],
    [flagsFor({ ...own, cert: der }), 1, /not PEM/],
    [flagsFor({ ...own, cert: "missing.pem" }), 1, /missing.pem: there is no such file/],
    [["--tls-cert", own.cert], 1, /no private key.*--tls-key/],
    [["--tls-key", own.key], 2, /needs --tls-cert/],
    [["--public-url", "example.test/game"], 2, /https:\/\/example.com\/game/],
    [["--allowed-origins", "https://example.test/game"], 2, /with no path/],
  ]) {
    const result = await tickline(["serve", "--listen", "127.0.0.1:0", ...args]);
    assert.match(result.stderr, cause);
    assert.equal(result.status, status, result.stderr);
  }
});

test("allowed origins govern upgrades and CORS", async (t) => {
  const originFor = async (server, origin) =>
    (await get(`${server.url}/v1/transports`, { headers: { origin } })).headers["access-control-allow-origin"];
  const open = await serverFor(t);
  assert.equal(await upgrade(open.url, { origin: "https://any.test" }), "challenged");
  assert.equal(await originFor(open, "https://any.test"), "https://any.test");

  const strict = await serverFor(t, { args: ["--allowed-origins", "https://site.test"] });
  for (const origin of ["https://site.test", strict.url, undefined]) {
    assert.equal(await upgrade(strict.url, { origin }), "challenged");
  }
  assert.equal(await originFor(strict, "https://site.test"), "https://site.test");
  assert.match(await upgrade(strict.url, { origin: "https://any.test" }), /403/);
  assert.equal(await originFor(strict, "https://any.test"), undefined);
  await strict.printed(/any\.test.*--allowed-origins/);
});

/** Runs in a page. */
function openWebTransport({ port, certificate_hashes: hashes }) {
  const bytesOf = (hex) => Uint8Array.from(hex.match(/../g), (pair) => Number.parseInt(pair, 16));
  const serverCertificateHashes = hashes.map((hash) => ({ algorithm: "sha-256", value: bytesOf(hash) }));
  return new WebTransport(`https://127.0.0.1:${port}/v1/connect`, { serverCertificateHashes }).ready.then(
    () => "open",
    () => "refused",
  );
}

test("allowed origins govern WebTransport", async (t) => {
  const browser = await launchChromium();
  t.after(() => browser.close());
  const [listed, other] = [await siteFor(t), await siteFor(t)];
  const web = dirname(scratchFile("index.html", BLANK_PAGE));
  const server = await serverFor(t, { args: ["--allowed-origins", listed, "--web", web] });
  const tab = await browser.newPage();
  for (const [origin, expected] of Object.entries({ [listed]: "open", [server.url]: "open", [other]: "refused" })) {
    await tab.goto(origin);
    assert.equal(await tab.evaluate(openWebTransport, await quicOf(server.url)), expected, origin);
  }
  await server.printed(/--allowed-origins/);
});

/** Passes each connection on, with its first request's path rewritten. Gives its port. */
async function proxyFor(t, portOf, rewrite) {
  const proxy = createServer((client) =>
    client.once("data", (head) => {
      const upstream = connect(portOf(), "127.0.0.1");
      upstream.write(String(head).replace(/ (\S+)/, (_, path) => ` ${rewrite(path)}`));
      client.pipe(upstream).pipe(client);
      for (const socket of [client, upstream]) socket.on("error", () => socket.destroy());
    }),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  return proxy.address().port;
}

for (const [kind, rewrite] of [
  ["keeps", (path) => path],
  ["strips", (path) => path.replace(/^\/game\/?/, "/")],
]) {
  test(`pages and players get through a proxy that ${kind} the prefix`, async (t) => {
    const url = `http://127.0.0.1:${await proxyFor(t, () => server.port, rewrite)}/game`;
    const web = dirname(scratchFile("index.html", "page"));
    copyFileSync(scratchFile("app.js", "script"), join(web, "app.js"));
    const server = await serverFor(t, { args: ["--public-url", url, "--web", web, "--public-quic", "udp.test:4433"] });

    const page = new URL((await get(`${url}?room=a`)).headers.location, url);
    assert.equal(page.search, "?room=a");
    assert.equal((await get(page.href)).body, "page");
    assert.equal((await get(new URL("app.js", page).href)).body, "script");
    const { host, port } = await quicOf(url);
    assert.deepEqual([host, port], ["udp.test", 4433]);
    assert.equal(await upgrade(url), "challenged");
  });
}

for (const [listen, hosts] of [
  ["[::1]", ["[::1]"]],
  ["[::]", ["[::1]", "127.0.0.1"]],
]) {
  test(`${listen} serves QUIC and WebSocket at ${hosts.join(" and ")}`, async (t) => {
    const { port } = await serverFor(t, { listen: `${listen}:0` });
    for (const host of hosts) {
      for (const transport of ["quic", "websocket"]) {
        await botsFor(t, `http://${host}:${port}`, [...ONE_BOT, "--transport", transport]);
      }
    }
    const counts = async () => (await healthOf({ url: `http://[::1]:${port}` })).connections_by_transport;
    await until(async () => (await counts()).quic === hosts.length, "the QUIC clients to be counted");
    assert.equal((await counts()).websocket, hosts.length);
  });
}
