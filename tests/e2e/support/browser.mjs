// Drives the system's Chromium against a server's pages.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";
import { SERVER_ADDRESS } from "../../../tools/lan.mjs";
import { PATIENCE_MS } from "./programs.mjs";

/** A name for 127.0.0.1 that Chromium does not trust, as it would not trust another machine on the LAN. */
export const INSECURE_HOST = "lan.test";

function findChromium() {
  const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  return paths.find(existsSync) ?? assert.fail("chromium is not on the PATH; run ./dev test, or install it");
}

/** The only hosts that Chromium may reach. */
const REACHABLE = ["127.0.0.1", "::1", "localhost", SERVER_ADDRESS].map((host) => `EXCLUDE ${host}`).join(", ");

export function launchChromium({ args = [], env = {} } = {}) {
  return chromium.launch({
    env: { ...process.env, ...env },
    executablePath: findChromium(),
    // Playwright turns the back/forward cache off, but users have it.
    ignoreDefaultArgs: ["--disable-back-forward-cache"],
    args: [
      "--enable-unsafe-swiftshader",
      "--no-proxy-server",
      `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, ${REACHABLE}`,
      ...args,
    ],
  });
}

// One Chromium serves all the tests of the file that imports this.
let browser;
before(async () => {
  browser = await launchChromium();
});
after(() => browser?.close());

/** One person's browser, for the length of a test: its tabs share storage. It notes their requests and errors. */
export async function profileFor(t, origin, ownBrowser = browser) {
  const context = await ownBrowser.newContext({ viewport: { width: 400, height: 300 } });
  context.setDefaultTimeout(PATIENCE_MS);
  t.after(() => context.close());
  const requests = [];
  const errors = [];
  context.on("request", (request) => requests.push(request.url()));
  context.on("page", (page) => {
    page.on("websocket", (socket) => requests.push(socket.url()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  });
  return {
    context,
    requests,
    errors,
    /** Opens a tab, and waits until it is playing. */
    async open(path) {
      const page = await context.newPage();
      await page.goto(origin + path);
      await playing(page);
      return page;
    },
  };
}

/** Polls on a timer, since some tests stop the frames. */
export const waitFor = (page, check, argument) => page.waitForFunction(check, argument, { polling: 50 });

export const playing = (page) =>
  waitFor(page, () => {
    const { client, world } = window.tickline ?? {};
    return client?.status === "connected" && (world?.avatars ?? world?.ships)?.some(({ mine }) => mine);
  });

export const bannerShows = (page, status) =>
  page.waitForSelector(`#status[data-status=${status}]`, { state: status === "connected" ? "attached" : "visible" });

export const clientOf = (page) =>
  page.evaluate(() => {
    const { seat, roomId, publicKey, stats, status, transport } = window.tickline.client;
    return { seat, roomId, publicKey, stats, status, transport };
  });

/** Waits until the plaza has exactly these people. */
export const seesNames = (page, names) =>
  waitFor(
    page,
    (wanted) => JSON.stringify(window.tickline.world.avatars.map(({ name }) => name).sort()) === wanted,
    JSON.stringify([...names].sort()),
  );

const xOf = (page, seat) =>
  page.evaluate((owner) => window.tickline.world.avatars.find((avatar) => avatar.owner === owner).position.x, seat);

/** Holds a key in one tab until each watcher has seen that avatar walk a metre east. */
export async function walkInSightOf(walker, watchers) {
  const { seat } = await clientOf(walker);
  const starts = await Promise.all(watchers.map((page) => xOf(page, seat)));
  await walker.keyboard.down("KeyD");
  const isPast = ([owner, x]) => window.tickline.world.avatars.some((a) => a.owner === owner && a.position.x > x);
  await Promise.all(watchers.map((page, index) => waitFor(page, isPast, [seat, starts[index] + 1])));
  await walker.keyboard.up("KeyD");
}
