import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { joined, SDK_URL } from "./support/browser-sdk.mjs";
import { scratchFolder, startProgram, until } from "./support/programs.mjs";
import { serverFor } from "./support/server.mjs";

/** A Node program that joins, prints its key, and then runs `rest`. */
function startPlayer(server, data, rest = "client.leave();") {
  const source = `
    import { connect } from ${JSON.stringify(SDK_URL)};
    const client = connect({ url: "${server.url}", world: "plaza" });
    await client.ready();
    console.log("key", client.publicKey, "joined");
    ${rest}`;
  return startProgram(process.execPath, ["--input-type=module", "-e", source], { env: { XDG_DATA_HOME: data } });
}

const keyOf = async (player) => (await player.printed(/key (\w+) joined/))[1];

async function keyOfRun(server, data) {
  const player = startPlayer(server, data);
  const { status, stderr } = await player.ended();
  assert.equal(status, 0, stderr);
  return keyOf(player);
}

test("a program keeps its key from run to run, and one beside it gets another", async (t) => {
  const server = await serverFor(t);
  const data = scratchFolder();
  const folder = join(data, "tickline/node-keys");
  const first = await keyOfRun(server, data);
  assert.deepEqual(readdirSync(folder), ["player-1.key"]);
  assert.match(readFileSync(join(folder, "player-1.key"), "utf8"), /^tickline-player-key 1\n[0-9a-f]{64}\n$/);
  assert.equal(statSync(join(folder, "player-1.key")).mode & 0o777, 0o600);

  const staying = startPlayer(server, data, "");
  assert.equal(await keyOf(staying), first);
  assert.notEqual(await keyOfRun(server, data), first);
  await staying.kill();
  assert.equal(await keyOfRun(server, data), first);
});

test("a damaged key file is an error and is left alone; an unusable folder is not", async (t) => {
  const server = await serverFor(t);
  const data = scratchFolder();
  const file = join(data, "tickline/node-keys/player-1.key");
  await keyOfRun(server, data);
  for (const [text, code] of [
    ["tickline-player-key 1\nabc\n", /damaged_file/],
    ["tickline-player-key 2\nabc\n", /newer_format/],
  ]) {
    writeFileSync(file, text);
    assert.match((await startPlayer(server, data).ended()).stderr, code);
    assert.equal(readFileSync(file, "utf8"), text);
  }
  assert.notEqual(await keyOfRun(server, file), await keyOfRun(server, file));
});

test("a program ends once its client has left, even if the server hangs", async (t) => {
  const server = await serverFor(t);
  const player = startPlayer(server, scratchFolder(), 'client.on("status", () => client.leave());');
  await keyOf(player);
  process.kill(server.pid, "SIGSTOP");
  assert.equal((await player.ended()).status, 0);
});

test("a given key is the player's identity, and its newest connection has the seat", async (t) => {
  const server = await serverFor(t);
  // The first test vector of RFC 8032.
  const secretKey = Buffer.from("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60", "hex");
  const first = await joined(t, server, { world: "plaza", secretKey });
  assert.equal(first.publicKey, "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
  await joined(t, server, { world: "plaza", secretKey });
  await until(() => first.status === "closed", "the first client to be replaced");
  assert.equal(first.error.code, "replaced");
});
