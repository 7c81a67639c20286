import assert from "node:assert/strict";
import { test } from "node:test";
import { clientOf, profileFor, seesNames, waitFor, walkInSightOf } from "./support/browser.mjs";
import { until } from "./support/programs.mjs";
import { serverFor } from "./support/server.mjs";

test("three tabs are three players who see each other move, with nothing from other hosts", async (t) => {
  const server = await serverFor(t);
  const profile = await profileFor(t, server.url);
  const names = ["Ada", "Bo", "Cy"];
  const tabs = await Promise.all(names.map((name) => profile.open(`/plaza/?name=${name}`)));
  const clients = await Promise.all(tabs.map(clientOf));
  assert.equal(new Set(clients.map(({ publicKey }) => publicKey)).size, 3);
  assert.equal(new Set(clients.map(({ roomId }) => roomId)).size, 1);
  for (const tab of tabs) await seesNames(tab, names);
  for (const tab of tabs) await walkInSightOf(tab, tabs);
  for (const tab of tabs) assert.equal((await clientOf(tab)).stats.decodeErrors, 0);

  await tabs[0].goto(server.url);
  await seesNames(tabs[1], ["Bo", "Cy"]);
  await profile.open("/arena/");
  const hosts = profile.requests.filter((url) => !/^(data|blob):/.test(url)).map((url) => new URL(url).host);
  assert.deepEqual([...new Set(hosts)], [new URL(server.url).host]);
  assert.deepEqual(profile.errors, []);
});

/** Runs in the page: presses a key, and notes when the avatar first moves. */
async function timeKeyPress() {
  const { client } = window.tickline;
  const nextFrame = () => new Promise(requestAnimationFrame);
  const x = () => window.tickline.world.avatars.find(({ mine }) => mine).position.x;
  await nextFrame();
  const start = { x: x(), frame: window.tickline.frame, at: performance.now() };
  dispatchEvent(new KeyboardEvent("keydown", { code: "KeyD" }));
  let polledAt;
  const poll = client.poll.bind(client);
  client.poll = () => {
    polledAt = performance.now();
    return poll();
  };
  while (x() === start.x) await nextFrame();
  dispatchEvent(new KeyboardEvent("keyup", { code: "KeyD" }));
  delete client.poll;
  return { frames: window.tickline.frame - start.frame, milliseconds: polledAt - start.at };
}

test("at 150 ms round trip the own avatar answers a key within two frames", async (t) => {
  const server = await serverFor(t);
  const page = await (await profileFor(t, server.url)).open("/plaza/");
  await page.click("#overlay summary");
  await page.locator("#lag").fill("150");
  await page.locator("#lag").blur();
  await waitFor(page, () => Number.parseInt(document.querySelector("#ping").textContent, 10) >= 145);

  // No answer from the server can come in under 150 ms, so a quicker one is a prediction. A busy machine may take
  // that long over one frame, so the key is pressed until a frame is quick enough to tell.
  await until(async () => {
    await waitFor(page, () => {
      const { position } = window.tickline.world.avatars.find(({ mine }) => mine);
      if (position.x !== window.rest?.x) window.rest = { x: position.x, since: performance.now() };
      return performance.now() - window.rest.since > 500;
    });
    const { frames, milliseconds } = await page.evaluate(timeKeyPress);
    assert.ok(frames <= 2, `the avatar moved after ${frames} frames`);
    t.diagnostic(`the avatar moved after ${frames} frame(s), ${milliseconds.toFixed(0)} ms`);
    return milliseconds < 150;
  }, "an answer quicker than the round trip");
});

test("names and chat stay text, and bots can be added", async (t) => {
  const server = await serverFor(t);
  const profile = await profileFor(t, server.url);
  const [speaker, listener] = [await profile.open("/plaza/"), await profile.open("/plaza/")];
  const name = "<b id=x>Zoë</b>";
  const text = '<img id=y src="/nothing"> & 你好';
  for (const [field, value] of Object.entries({ "#name": name, "#chat-input": text })) {
    await speaker.fill(field, value);
    await speaker.press(field, "Enter");
  }
  const shows = ([selector, ...parts]) => parts.every((p) => document.querySelector(selector).textContent.includes(p));
  for (const tab of [speaker, listener]) await waitFor(tab, shows, ["#chat-log", name, text]);
  await waitFor(speaker, shows, ["#labels", name]);
  for (const tab of [speaker, listener]) assert.equal(await tab.locator("#x, #y").count(), 0);

  await speaker.click("#overlay summary");
  await speaker.click("#add-bots");
  await waitFor(listener, () => window.tickline.world.avatars.filter(({ owner }) => owner === null).length === 25);
  assert.deepEqual(profile.errors, []);
});

/** Runs in the page: points at the other ship, and circles it in case a pillar is in the way. */
function hunt() {
  const { client } = window.tickline;
  const setInput = client.setInput.bind(client);
  client.setInput = (controls) => {
    const [own, other] = [true, false].map((mine) => window.tickline.world.ships.find((ship) => ship.mine === mine));
    const [x, y] = [other.position.x - own.position.x, other.position.y - own.position.y];
    const aim = Math.atan2(y, x);
    const speed = Math.hypot(x, y) > 3 || performance.now() % 3000 < 500 ? 127 : 0;
    const move = { move_x: speed * Math.cos(aim + 0.4), move_y: speed * Math.sin(aim + 0.4) };
    setInput({ ...controls, ...move, aim, aiming: true });
  };
}

test("in the arena, shooting another tab scores", async (t) => {
  const server = await serverFor(t);
  const profile = await profileFor(t, server.url);
  const [shooter, target] = [await profile.open("/arena/"), await profile.open("/arena/")];
  await waitFor(shooter, () => window.tickline.world.ships.length === 2);
  await shooter.evaluate(hunt);
  await shooter.keyboard.down("Space");
  const scored = (selector) => Number(document.querySelector(`#scoreboard ${selector} .score`)?.textContent) > 0;
  await waitFor(shooter, scored, ".mine");
  await waitFor(target, scored, `[data-seat="${(await clientOf(shooter)).seat}"]`);
  assert.deepEqual(profile.errors, []);
});
