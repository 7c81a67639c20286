import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { bannerShows, clientOf, playing, profileFor, seesNames, waitFor, walkInSightOf } from "./support/browser.mjs";
import { serverFor } from "./support/server.mjs";

const all = (tabs, action) => Promise.all(tabs.map(action));

test("tabs show a paused server and a killed one, and come back each time", async (t) => {
  const server = await serverFor(t);
  const profile = await profileFor(t, server.url);
  const tabs = [
    await profile.open("/plaza/?name=Ada&transport=webtransport"),
    await profile.open("/plaza/?name=Bo&transport=websocket"),
  ];
  tabs.push(await profile.open(`/plaza/?name=Cy&room=${(await clientOf(tabs[0])).roomId}`));
  const names = ["Ada", "Bo", "Cy"];
  await all(tabs, (tab) => seesNames(tab, names));
  const seats = async () => (await all(tabs, clientOf)).map(({ seat, stats }) => [seat, stats.seatsLost]);
  const seatsBefore = await seats();

  process.kill(server.pid, "SIGSTOP");
  await all(tabs, (tab) => bannerShows(tab, "interrupted"));
  process.kill(server.pid, "SIGCONT");
  await all(tabs, (tab) => bannerShows(tab, "connected"));
  assert.deepEqual(await seats(), seatsBefore);
  await walkInSightOf(tabs[0], tabs);
  assert.deepEqual(profile.errors, []);

  await server.kill();
  await all(tabs, (tab) => bannerShows(tab, "reconnecting"));
  await serverFor(t, { port: server.port });
  await all(tabs, (tab) => bannerShows(tab, "connected"));
  // Until a new snapshot is in, a tab still shows the old room.
  for (const tab of tabs) await tab.evaluate(() => window.tickline.client.send("say", { text: "back" }));
  await all(tabs, (tab) => waitFor(tab, () => document.querySelectorAll("#chat-log .text").length === 3));
  await all(tabs, (tab) => seesNames(tab, names));
  assert.equal(new Set((await all(tabs, clientOf)).map(({ roomId }) => roomId)).size, 1);
  await walkInSightOf(tabs[2], tabs);
  // Chromium logs each attempt that finds no server.
  assert.deepEqual(
    profile.errors.filter((error) => !/^WebSocket connection|net::ERR_/.test(error)),
    [],
  );
});

/** Runs in the page: does what a browser does to a hidden tab, at its harshest. */
async function hide() {
  const real = { requestAnimationFrame, setTimeout };
  const waiting = await new Promise((requestAnimationFrame) => Object.assign(window, { requestAnimationFrame }));
  window.setTimeout = (callback) => real.setTimeout.call(window, callback, 60_000);
  window.showAgain = () => {
    Object.assign(window, real);
    waiting(performance.now());
    return window.tickline.world.avatars.find(({ name }) => name === "Bo").position;
  };
}

test("a tab with no frames and no timers keeps its seat, and is right on its first frame back", async (t) => {
  const server = await serverFor(t);
  const profile = await profileFor(t, server.url);
  const walker = await profile.open("/plaza/?name=Bo");
  const hidden = await all(["webtransport", "websocket"], (name) => profile.open(`/plaza/?name=Ada&transport=${name}`));
  await all(hidden, (tab) => seesNames(tab, ["Ada", "Ada", "Bo"]));
  const seats = async () => (await all(hidden, clientOf)).map(({ seat, stats }) => [seat, stats.reconnects]);
  const seatsBefore = await seats();
  await all(hidden, (tab) => tab.evaluate(hide));
  await walkInSightOf(walker, [walker]);
  const frames = () => all(hidden, (tab) => tab.evaluate(() => window.tickline.frame));
  const framesBefore = await frames();
  await sleep(25_000);
  assert.deepEqual(await frames(), framesBefore);

  const truth = await walker.evaluate(() => window.tickline.world.avatars.find(({ mine }) => mine).position);
  for (const tab of hidden) assert.deepEqual(await tab.evaluate(() => window.showAgain()), truth);
  assert.deepEqual(await seats(), seatsBefore);
  for (const tab of hidden) await walkInSightOf(tab, [tab, walker]);
});

test("a page restored from the back/forward cache joins its room again", async (t) => {
  const server = await serverFor(t);
  const profile = await profileFor(t, server.url);
  const [traveller, watcher] = [await profile.open("/arena/?transport=webtransport"), await profile.open("/arena/")];
  const ships = (count) => waitFor(watcher, (wanted) => window.tickline.world.ships.length === wanted, count);
  await ships(2);
  const { publicKey } = await clientOf(traveller);
  // Playwright loses track of a page that enters the cache, so the page reports by itself.
  await watcher.evaluate(() => {
    window.channel = new BroadcastChannel("test");
    window.channel.onmessage = ({ data }) => Object.assign(window, { returned: data });
  });
  await traveller.evaluate(() => {
    const { client } = window.tickline;
    client.on("joined", () => new BroadcastChannel("test").postMessage(client.publicKey));
  });
  await traveller.goto(server.url);
  await ships(1);
  await traveller.evaluate(() => void setTimeout(() => history.back()));
  await waitFor(watcher, (key) => window.returned === key, publicKey);
  await ships(2);
});

test("a page whose room is gone says so, and offers another", async (t) => {
  const server = await serverFor(t);
  const page = await (await profileFor(t, server.url)).context.newPage();
  await page.goto(`${server.url}/arena/?room=0123456789`);
  await bannerShows(page, "closed");
  assert.match(await page.textContent("#status-detail"), /there is no room "0123456789"/);
  await page.click("#rejoin");
  await playing(page);
});
