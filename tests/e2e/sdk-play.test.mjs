import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { clientFor, joined, ownAvatar, reportedErrors, SITE, seen } from "./support/browser-sdk.mjs";
import { until } from "./support/programs.mjs";
import { serverFor } from "./support/server.mjs";

test("the generic module reads plaza and arena as plain objects", async (t) => {
  const server = await serverFor(t);
  const plaza = await joined(t, server, { world: "plaza", room: undefined });
  const { id, ...avatar } = await seen(plaza, ownAvatar);
  assert.ok(id > 0);
  assert.deepEqual(avatar, {
    owner: 0,
    mine: true,
    position: { x: -5, y: 1, z: -5 },
    rotation: { x: 0, y: 0, z: 0, w: 1 },
    animation: "idle",
    name: "",
  });
  assert.deepEqual([plaza.status, plaza.error, plaza.seat, plaza.tickRate], ["connected", null, 0, 60]);
  assert.match(plaza.publicKey, /^[0-9a-f]{64}$/);

  const arena = await joined(t, server, { world: "arena" });
  const world = await seen(arena, (shown) => shown.ships.length === 1 && shown);
  assert.deepEqual(Object.keys(world), ["ships", "beams", "pillars"]);
  assert.deepEqual(world.pillars[1], { centre: { x: -12, y: -6 }, radius: 1.75 });
  assert.equal(world.ships[0].health, 3);
});

test("commands run and messages arrive, whatever listeners do", async (t) => {
  const errors = reportedErrors(t);
  const client = clientFor(t, await serverFor(t), { world: "plaza" });
  const heard = [];
  client.on("joined", () => client.send("rename", { name: "\ufeffZoë 🦊" }));
  client.on("message", () => assert.fail("a listener's own fault"));
  client.on("message", (message) => {
    if (heard.push(message) === 1) client.send("say", { text: "again" });
    client.poll();
  });
  client.on("message", () => heard.push("removed"))();
  await client.ready();
  client.send("say", { text: "héllo" });
  await until(() => heard.length === 2, "two messages");
  const { id, name } = await seen(client, (world) => ownAvatar(world)?.name && ownAvatar(world));
  assert.equal(name, "\ufeffZoë 🦊");
  assert.deepEqual(heard, [
    { name: "chat", data: { speaker: id, name, text: "héllo" } },
    { name: "chat", data: { speaker: id, name, text: "again" } },
  ]);
  assert.equal(errors.length, 2);

  client.send("say", { text: "" });
  await until(() => client.stats.commandsRefused === 1, "the game to refuse an empty line");
});

test("input set before the module has loaded is applied, with no frame loop", async (t) => {
  const errors = reportedErrors(t);
  const server = await serverFor(t);
  const walker = clientFor(t, server, { world: "plaza" });
  walker.setInput({ move_x: 1e9, jump: true });
  walker.setInput({ move_y: Number.NaN });
  walker.setNetworkConditions({ lagMs: 20 });
  assert.deepEqual([walker.poll(), walker.stats.serverTick, walker.status], [null, 0, "connecting"]);
  await walker.ready();
  assert.match(errors[0].message, /no field "jump"/);

  const watcher = await joined(t, server, { world: "plaza" });
  const avatar = await seen(watcher, (world) => world.avatars.find((a) => !a.mine && a.position.x > 0));
  assert.deepEqual([avatar.position.z, avatar.animation], [-5, "walk_east"]);

  walker.leave();
  walker.setInput({ move_x: 0 });
  walker.setNetworkConditions({});
  walker.poll();
  assert.deepEqual([walker.status, walker.error], ["closed", null]);
  assert.ok(walker.stats.serverTick > 0);
  await seen(watcher, (world) => world.avatars.length === 1);
});

test("a press of a once field fires one shot, and later input does not repeat it", async (t) => {
  const wasm = readFileSync(join(SITE, "arena/arena.wasm"));
  const client = await joined(t, await serverFor(t), { world: "arena", wasm });
  client.setInput({ fire: true });
  await seen(client, (world) => world.ships[0]?.cooldown > 0 || world.beams.length > 0);
  const shots = new Set();
  const end = client.stats.serverTick + 90;
  await seen(client, (world) => {
    client.setInput({ move_x: 1 });
    for (const { id } of world.beams) shots.add(id);
    return client.stats.serverTick > end;
  });
  assert.ok(shots.size <= 1, `${shots.size} shots`);
});

function walk(avatar, { move_x, move_y }, seconds) {
  const length = Math.hypot(move_x, move_y);
  if (length === 0) return;
  avatar.position.x += (5 * seconds * move_x) / length;
  avatar.position.z += (5 * seconds * move_y) / length;
}

test("a predict written in JavaScript moves the avatar before the server can", async (t) => {
  const server = await serverFor(t);
  let given;
  const step = (avatar, input, seconds) => {
    given = { id: avatar.id, mine: avatar.mine, input, seconds };
    walk(avatar, input, seconds);
  };
  const client = await joined(t, server, { world: "plaza", predict: { table: "avatars", step } });
  const { id, position } = await seen(client, ownAvatar);
  process.kill(server.pid, "SIGSTOP");
  client.setInput({ move_x: 127 });
  await seen(client, (world) => ownAvatar(world).position.x > position.x);
  process.kill(server.pid, "SIGCONT");
  assert.deepEqual(given, { id, mine: true, input: { move_x: 127, move_y: 0, wave: false }, seconds: 1 / 60 });
});

test("a predict that fails is reported once, and the server still moves the avatar", async (t) => {
  const errors = reportedErrors(t);
  const server = await serverFor(t);
  const faults = [
    [() => assert.fail("its own fault"), /its own fault/],
    [(avatar) => Object.assign(avatar, { animation: "run" }), /avatar.animation must be one of idle, /],
    [(_, client) => client.poll(), /predict must not call poll/],
  ];
  for (const [fault, message] of faults) {
    const predict = { table: "avatars", step: (avatar) => fault(avatar, client) };
    const client = clientFor(t, server, { world: "plaza", predict });
    const { position } = await seen(client, ownAvatar);
    client.setInput({ move_x: 127 });
    await seen(client, (world) => ownAvatar(world).position.x > position.x + 1);
    assert.match(errors.pop().message, message);
    assert.deepEqual(errors, []);
  }
});

test("a command sent while reconnecting runs in the room that is made again", async (t) => {
  const server = await serverFor(t);
  const client = await joined(t, server, { world: "plaza", create: true });
  const { roomId } = client;
  const events = [];
  client.on("joined", (event) => events.push(event));
  client.on("message", ({ data }) => events.push(data.text));
  await server.kill();
  await until(() => client.status === "reconnecting", "the client to notice");
  assert.ok(client.error.code);
  client.send("say", { text: "kept" });
  await serverFor(t, { port: server.port });
  await until(() => events.length === 2, "the client to come back");
  assert.deepEqual(events, [{ roomId, seat: 0, resumed: false }, "kept"]);
  assert.deepEqual([client.error, client.stats.reconnects, client.stats.seatsLost], [null, 1, 1]);
});
