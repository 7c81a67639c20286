import assert from "node:assert/strict";
import { test } from "node:test";
import { clientOf, INSECURE_HOST, playing, profileFor, seesNames, waitFor, walkInSightOf } from "./support/browser.mjs";
import { roomsOf, serverFor } from "./support/server.mjs";

const keyOf = async (page) => (await clientOf(page)).publicKey;
const seesShips = (page, count) => waitFor(page, (wanted) => window.tickline.world.ships.length === wanted, count);

for (const host of ["127.0.0.1", INSECURE_HOST]) {
  test(`on ${host} a copied tab is another player, and a reload keeps its key and leaves no ghost`, async (t) => {
    const server = await serverFor(t);
    const profile = await profileFor(t, `http://${host}:${server.port}`);
    const first = await profile.open("/arena/");
    // As "Duplicate tab" does, this copies the session storage.
    const [second] = await Promise.all([first.waitForEvent("popup"), first.evaluate(() => void open(location.href))]);
    await playing(second);
    const keys = [await keyOf(first), await keyOf(second)];
    assert.notEqual(keys[0], keys[1]);
    await seesShips(second, 2);

    // With the first key free again, the second tab must still take its own.
    await first.goto("about:blank");
    await seesShips(second, 1);
    await second.reload();
    await playing(second);
    assert.equal(await keyOf(second), keys[1]);
    await seesShips(second, 1);
    assert.equal((await roomsOf(server)).find((room) => room.world_id === "arena").players, 1);
    assert.equal(await keyOf(await profile.open("/arena/")), keys[0]);
    assert.deepEqual(profile.errors, []);
  });
}

test("the plaza plays outside a secure context", async (t) => {
  const server = await serverFor(t);
  const profile = await profileFor(t, `http://${INSECURE_HOST}:${server.port}`);
  const tabs = [await profile.open("/plaza/?name=Ada"), await profile.open("/plaza/?name=Bo")];
  assert.equal(await tabs[0].evaluate(() => !!(isSecureContext || crypto.subtle || navigator.locks)), false);
  for (const tab of tabs) await seesNames(tab, ["Ada", "Bo"]);
  await walkInSightOf(tabs[0], tabs);
  assert.deepEqual(profile.errors, []);
});

test("with storage blocked, each tab has a key for the visit", async (t) => {
  const server = await serverFor(t);
  const profile = await profileFor(t, server.url);
  await profile.context.addInitScript(() => {
    const get = () => {
      throw new DOMException("Access is denied for this document.", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
  });
  await profile.open("/arena/");
  await seesShips(await profile.open("/arena/"), 2);
  assert.deepEqual(profile.errors, []);
});

test("a stored key that is damaged or from a newer version is passed over and left alone", async (t) => {
  const server = await serverFor(t);
  const profile = await profileFor(t, server.url);
  const stored = { "tickline.player-1": "junk", "tickline.player-2": "tickline-player-key 2\nsomething\n" };
  await profile.context.addInitScript((items) => origin === "null" || Object.assign(localStorage, items), stored);
  const storage = await (await profile.open("/arena/")).evaluate(() => ({ ...localStorage }));
  const { "tickline.player-3": made, ...rest } = storage;
  assert.deepEqual(rest, stored);
  assert.match(made, /^tickline-player-key 1\n[0-9a-f]{64}\n$/);
});
