// Tabs with the SDK and no picture, which costs far less than a demo and plays any game.
import { profileFor, waitFor } from "./browser.mjs";

/** Runs in the page. */
async function join(options) {
  const { connect } = await import(new URL("sdk/tickline.js", location.href));
  const client = connect(options);
  window.tickline = { client, joins: [] };
  client.on("joined", ({ resumed }) => window.tickline.joins.push({ resumed, transport: client.transport }));
  setInterval(() => Object.assign(window.tickline, { world: client.poll() }), 16);
  await client.ready().catch(() => {});
}

/** Opens a page of `origin`, and connects with `options`. Resolves once the client is ready or closed. */
export async function sdkTab(t, origin, options, { browser, prepare } = {}) {
  const profile = await profileFor(t, origin, browser);
  const tab = await profile.context.newPage();
  await tab.goto(`${origin}/`);
  if (prepare) await tab.evaluate(prepare);
  await tab.evaluate(join, options);
  return Object.assign(tab, { profile });
}

export const joinsOf = (tab) => tab.evaluate(() => window.tickline.joins);

/** Has a command go up and its message come down, and then inputs go up and snapshots come down. For plaza. */
export async function playsOn(tab) {
  await tab.evaluate(() => {
    const { client } = window.tickline;
    const text = String(Math.random());
    window.heard = false;
    client.on("message", ({ data }) => data.text === text && Object.assign(window, { heard: true }));
    client.send("say", { text });
  });
  await waitFor(tab, () => window.heard && window.tickline.world?.avatars.some(({ mine }) => mine));
  const ownX = () => window.tickline.world.avatars.find(({ mine }) => mine).position.x;
  const goal = (await tab.evaluate(ownX)) + 0.5;
  await tab.evaluate(() => window.tickline.client.setInput({ move_x: 127 }));
  await waitFor(tab, (x) => window.tickline.world.avatars.find(({ mine }) => mine).position.x > x, goal);
  await tab.evaluate(() => window.tickline.client.setInput({ move_x: 0 }));
}
