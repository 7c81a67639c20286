import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { agreedResults, headlessArena } from "./support/arena.mjs";
import { programFor, scratchFile, scratchFolder } from "./support/programs.mjs";

const LOOPBACK = ["--listen", "127.0.0.1:0"];
const SECRETS = { ARENA_SECRET: "for the players", ARENA_SPECTATOR_SECRET: "for those who watch" };
const options = { env: SECRETS };

const addressOf = async (program) => `127.0.0.1:${(await program.printed(/UDP port (\d+)\n/))[1]}`;

/** A player calls those whose addresses are known, and waits for the rest to call. */
const lineup = (count, own, addresses) =>
  Array.from({ length: count }, (_, player) => (player === own ? "me" : (addresses[player] ?? "any")));

async function startPlayers(t, count, frames, args = []) {
  const players = [];
  const addresses = [];
  for (let own = 0; own < count; own++) {
    players.push(headlessArena(t, ["play", ...lineup(count, own, addresses), ...LOOPBACK, ...args], frames, options));
    addresses.push(await addressOf(players[own]));
  }
  return { players, addresses };
}

const allPlaying = (players) => Promise.all(players.map((player) => player.printed(/^frame /m)));

/** Four players who change their controls every few ticks, as a spreadsheet would save them. */
function inputsFile() {
  const rows = ["\ufefftick,player,move_x,move_y,fire"];
  for (let tick = 0; tick < 300; tick += 5) {
    for (const player of [0, 1, 2, 3]) {
      const stick = (turn) => Math.round(127 * Math.sin(tick / 40 + player + turn));
      rows.push([tick, player, stick(0), stick(1.5), tick % 2].join());
    }
  }
  return scratchFile("inputs.csv", rows.join("\r\n"));
}

for (const count of [2, 4]) {
  test(`${count} players and a late spectator end with one checksum`, async (t) => {
    const { players, addresses } = await startPlayers(t, count, 600, ["--inputs", inputsFile(), "--delay", 0]);
    await players[0].printed(/^frame 3\d\d/m);
    const spectator = headlessArena(t, ["watch", addresses[1], "--players", count, ...LOOPBACK], 600, options);
    const results = await agreedResults([...players, spectator]);
    assert.deepEqual(
      results.map((result) => [result.player, result.frame, result.players_present, result.path]),
      [...players.keys(), null].map((player) => [player, 600, count, "direct"]),
    );
    assert.ok(results.some((result) => result.rollbacks > 0));
    assert.ok(results.every((result) => result.bytes_sent > 28 * result.packets_sent));
  });
}

test("a player who is killed and started again rejoins", async (t) => {
  const { players, addresses } = await startPlayers(t, 3, 600);
  await allPlaying(players);
  await players[2].kill();
  await players[0].printed(/player 3 is not answering[\s\S]*player 3 disconnected/);
  players[2] = headlessArena(t, ["play", ...lineup(3, 2, addresses), ...LOOPBACK], 600, options);
  const results = await agreedResults(players);
  assert.deepEqual(
    results.map((result) => [result.players_present, result.rejoins]),
    [0, 0, 1].map((rejoins) => [3, rejoins]),
  );
  assert.match(players[1].output(), /player 3 rejoined/);
});

test("a player whom the others gave up on asks to rejoin", async (t) => {
  const { players } = await startPlayers(t, 3, 600);
  await allPlaying(players);
  players[1].child.kill("SIGSTOP");
  await players[0].printed(/player 2 disconnected/);
  players[1].child.kill("SIGCONT");
  const results = await agreedResults(players);
  assert.deepEqual([results[1].players_present, results[1].rejoins], [3, 1]);
});

test("a new match starts when all but one crash and come back", async (t) => {
  const { players, addresses } = await startPlayers(t, 3, 300);
  await allPlaying(players);
  await Promise.all([players[1].kill(), players[2].kill()]);
  await players[0].printed(/asking to rejoin/);
  for (const own of [1, 2]) {
    const known = addresses.slice(0, own);
    players[own] = headlessArena(t, ["play", ...lineup(3, own, known), ...LOOPBACK], 300, options);
    addresses[own] = await addressOf(players[own]);
  }
  const results = await agreedResults(players);
  assert.equal(results[0].players_present, 3);
  assert.match(players[0].output(), /nobody plays on/);
});

/** How many pixels of a 24-bit BMP are near that colour. */
function pixelsNear(image, colour) {
  const [start, width, height] = [10, 18, 22].map((offset) => image.readInt32LE(offset));
  const stride = Math.ceil((3 * width) / 4) * 4;
  let count = 0;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const red = start + y * stride + 3 * x + 2;
      if (colour.every((value, part) => Math.abs(image[red - part] - value) < 12)) count++;
    }
  }
  return count;
}

test("the window plays, and shows both players", async (t) => {
  const other = headlessArena(t, ["play", "me", "any", ...LOOPBACK], 60_000, options);
  const screenshot = join(scratchFolder(), "arena.bmp");
  const window = programFor(
    t,
    "arena_p2p",
    ["play", await addressOf(other), "me", ...LOOPBACK, "--frames", 30, "--screenshot", screenshot],
    { env: { ...SECRETS, SDL_VIDEODRIVER: "dummy", SDL_RENDER_DRIVER: "software" } },
  );
  const { status, stderr } = await window.ended();
  assert.equal(status, 0, stderr);
  await other.printed(/^frame [\s\S]*player 2 disconnected/m);
  const image = readFileSync(screenshot);
  const colours = { "player 1": [255, 131, 71], "player 2": [78, 230, 168], walls: [143, 176, 255] };
  for (const [what, colour] of Object.entries(colours)) assert.ok(pixelsNear(image, colour) > 100, what);
  assert.equal(pixelsNear(image, [226, 130, 255]), 0, "player 4");
});

test("a wrong secret is named, and the wait has an end", async (t) => {
  const first = headlessArena(t, ["play", "me", "any", ...LOOPBACK, "--timeout", 3], 60, options);
  headlessArena(t, ["play", await addressOf(first), "me", ...LOOPBACK, "--secret", "another"], 60);
  const { status, stdout, stderr } = await first.ended();
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /secret[\s\S]*no new frame for 3 s/);
});

test("wrong usage and a bad inputs file say what to change", async (t) => {
  const bad = scratchFile("bad.csv", "tick,player,move_x\n0,0,500\n");
  for (const [args, expected, message] of [
    [["play", "any", "any"], 2, /write "me" once/],
    [["play", "me", "any", "--headless", "--json"], 2, /give --frames/],
    [["host", "--players", 2], 2, /--server is required/],
    [["play", "me", "any", "--headless", "--inputs", bad], 1, /bad\.csv:2: move_x can't be "500"/],
  ]) {
    const { status, stderr } = await programFor(t, "arena_p2p", [...args, ...LOOPBACK], options).ended();
    assert.equal(status, expected, stderr);
    assert.match(stderr, message);
  }
});
