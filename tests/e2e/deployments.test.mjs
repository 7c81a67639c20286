import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createServer as createVite } from "vite";
import { makeAuthority } from "./support/authority.mjs";
import { clientOf, launchChromium, profileFor, waitFor, walkInSightOf } from "./support/browser.mjs";
import { clientFor, SITE } from "./support/browser-sdk.mjs";
import { scratchFolder, tickline } from "./support/programs.mjs";
import { playsOn, sdkTab } from "./support/sdk-tab.mjs";
import { serverFor } from "./support/server.mjs";
import { BLANK_PAGE, proxyFor, siteFor } from "./support/sites.mjs";

async function botsReport(url, transport, ...more) {
  const args = ["--world", "plaza", "--players", 1, "--seconds", 0.1, "--transport", transport, "--json", ...more];
  return JSON.parse((await tickline(["bots", url, ...args])).stdout);
}

async function assertBotsPlay(url, ...more) {
  for (const transport of ["quic", "websocket"]) {
    const { error, clients_connected: connected } = await botsReport(url, transport, ...more);
    assert.deepEqual([error, connected], [undefined, 1], transport);
  }
}

/** Left to itself a page picks WebTransport, and WebSocket works too. */
async function assertTabsPlay(t, origin, url, browser) {
  for (const [transport, expected] of Object.entries({ auto: "webtransport", websocket: "websocket" })) {
    const tab = await sdkTab(t, origin, { url, world: "plaza", transport }, { browser });
    assert.deepEqual([(await clientOf(tab)).transport, tab.profile.errors], [expected, []]);
    await playsOn(tab);
    await tab.profile.context.close();
  }
}

test("on IPv6", async (t) => {
  const { url } = await serverFor(t, { host: "[::1]" });
  await assertTabsPlay(t, url, url);
  await assertBotsPlay(url);
});

test("behind a reverse proxy with a path prefix", async (t) => {
  const url = await proxyFor(t, await serverFor(t), { prefix: "/games/one" });
  await assertTabsPlay(t, url, url);
  await assertBotsPlay(url);
  const page = await (await profileFor(t, url)).open("/plaza/?transport=webtransport");
  await walkInSightOf(page, [page]);
  await waitFor(page, () => document.querySelector("#transport").textContent === "WebTransport");
});

test("a page with no url finds its server, with or without a prefix", async (t) => {
  const web = scratchFolder();
  cpSync(join(SITE, "sdk"), join(web, "level/sdk"), { recursive: true });
  writeFileSync(join(web, "level/index.html"), BLANK_PAGE);
  const server = await serverFor(t, { args: ["--web", web] });
  await assertTabsPlay(t, `${server.url}/level`, undefined);
  const url = await proxyFor(t, server, { prefix: "/games/one" });
  for (const transport of ["webtransport", "websocket"]) {
    const tab = await sdkTab(t, `${url}/level`, { world: "plaza", transport });
    assert.equal((await clientOf(tab)).transport, transport);
    await playsOn(tab);
  }
});

test("from a page on localhost, which is the server's own origin for WebTransport too", async (t) => {
  const { port } = await serverFor(t, { args: ["--allowed-origins", "https://site.test"] });
  await assertTabsPlay(t, `http://localhost:${port}`, undefined);
});

test("from a page of another origin", async (t) => {
  const site = await siteFor(t);
  await assertTabsPlay(t, site, (await serverFor(t, { args: ["--allowed-origins", site] })).url);
});

test("behind Vite's dev proxy, with no options on the server", async (t) => {
  const server = await serverFor(t);
  const root = scratchFolder();
  cpSync(join(SITE, "sdk"), join(root, "sdk"), { recursive: true });
  writeFileSync(join(root, "index.html"), BLANK_PAGE);
  const vite = await createVite({
    root,
    configFile: false,
    logLevel: "silent",
    server: { proxy: { "/v1": { target: server.url, ws: true } } },
  });
  t.after(() => vite.close());
  // Vite's own `listen` takes port 0 for its default.
  await new Promise((resolve) => vite.httpServer.listen(0, "localhost", resolve));
  const url = `http://localhost:${vite.httpServer.address().port}`;
  await assertTabsPlay(t, url, undefined);
  await assertBotsPlay(url);
});

/** A home in which Chromium trusts the authority. */
function homeTrusting({ cert }) {
  const home = scratchFolder();
  const store = join(home, ".pki/nssdb");
  mkdirSync(store, { recursive: true });
  execFileSync("certutil", ["-d", `sql:${store}`, "-N", "--empty-password"]);
  execFileSync("certutil", ["-d", `sql:${store}`, "-A", "-n", "authority", "-t", "C,,", "-i", cert]);
  return home;
}

test("on HTTPS with an operator's certificate, which clients verify", async (t) => {
  const root = makeAuthority();
  const home = homeTrusting(root);
  const { cert, key } = root.issue(["127.0.0.1"], { rsa: true });
  const files = ["--tls-cert", cert, "--tls-key", key];
  const { port } = await serverFor(t, { args: files });
  const url = `https://127.0.0.1:${port}`;
  // Without the switch, Chromium takes only public authorities for WebTransport.
  const browser = await launchChromium({ env: { HOME: home }, args: ["--webtransport-developer-mode"] });
  t.after(() => browser.close());
  await assertTabsPlay(t, url, url, browser);

  const authority = ["--ca-file", root.cert];
  await assertBotsPlay(url, ...authority);
  for (const transport of ["auto", "quic", "websocket"]) {
    assert.equal((await botsReport(url, transport)).error?.code, "bad_certificate");
    assert.equal(
      (await botsReport(`https://localhost:${port}`, transport, ...authority)).error?.code,
      "bad_certificate",
    );
  }
  await assert.rejects(clientFor(t, { url }).ready(), { code: "bad_certificate", message: /NODE_EXTRA_CA_CERTS/ });
});
