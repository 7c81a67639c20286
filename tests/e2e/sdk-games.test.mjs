// What the SDK gives a game in TypeScript with no relay: the sync test, saving and maths.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { ROOT, SDK_URL, SITE } from "./support/browser-sdk.mjs";
import { scratchFolder } from "./support/programs.mjs";
import { defineGame, join, maths, syncTest, tally } from "./support/relay-sdk.mjs";

/** A game that does `act` from tick 30 on. */
const doing = (act) => ({
  name: "test",
  inputs: {},
  init: () => ({ things: [{ x: 0 }] }),
  step: (state, tick) => tick.number >= 30 && act(state.things[0], state, tick),
});
const setting = (value) => doing((thing) => Object.assign(thing, { x: value() }));

test("the sync test names the tick, the path and the cause", () => {
  const globals = [Math.random, Math.sin, Date, Date.now, performance.now];
  let counter = 0;
  const faults = [
    [() => Math.random(), /calls Math\.random; use tick\.random/],
    [() => Date.now(), /calls Date\.now/],
    [() => new Date().toISOString(), /calls new Date\(\)/],
    [() => performance.now(), /calls performance\.now/],
    [() => counter++, /keep all that changes inside the state/],
  ];
  for (const [value, cause] of faults) {
    const message = new RegExp(`^on tick 30, state\\.things\\[0\\]\\.x is \\S+ in one run and .*${cause.source}`);
    assert.throws(() => syncTest(setting(value)), { code: "not_deterministic", message });
    assert.throws(() => join(setting(value), { url: "127.0.0.1:1" }), { code: "not_deterministic", message });
  }
  assert.throws(() => syncTest(setting(() => Math.sin(1))), { message: /^on tick 30, the game calls Math\.sin/ });
  assert.throws(() => syncTest(doing((_, __, { emit }) => emit(counter++))), { message: /^on tick 30, effects\[0\]/ });
  const template = { x: 0 };
  const changesItsTemplate = { ...doing((thing) => thing.x++), init: () => ({ things: [template] }) };
  assert.throws(() => syncTest(changesItsTemplate), { message: /^in init, state\.things\[0\]\.x is 0 in one run/ });
  assert.deepEqual([Math.random, Math.sin, Date, Date.now, performance.now], globals);
  syncTest(tally, { commands: [{ say: "hi" }], players: 8 });
});

test("saving refuses what would not survive it, and keeps the sign of zero and the order of keys", () => {
  const values = [
    [Number.NaN, "NaN"],
    [1 / 0, "Infinity"],
    [undefined, "undefined"],
    [1n, "a bigint"],
    [() => {}, "a function"],
    [new Map(), "an instance of Map"],
    [new (class Ship {})(), "an instance of Ship"],
    [Object.create(null), "an object without a prototype"],
    [Object.assign([], { [-1]: 1 }), "holding a property that JSON skips"],
    [Object.freeze({}), "frozen"],
  ];
  for (const [value, words] of values) {
    const message = new RegExp(`^after step on tick 30, state\\.things\\[0\\]\\.x is ${words}`);
    assert.throws(() => syncTest(setting(() => value)), { code: "game_error", message });
  }
  const shares = doing((thing, state) => Object.assign(state, { "the best": thing }));
  assert.throws(() => syncTest(shares), { message: /state\["the best"\] is an object that is also held elsewhere/ });

  syncTest(doing((thing) => Object.assign(thing, { angle: maths.atan2(thing.x, -1), x: -thing.x })));
  syncTest(
    doing((thing, _, { number }) => Object.assign(thing, { [`k${97 - (number % 7)}`]: Object.keys(thing).join() })),
  );
});

test("a wrong game is named", () => {
  const faults = [
    [{ name: "" }, /name must be a string of 1 to 200 bytes/],
    [{ inputs: { x: [1, 0] } }, /"x" in inputs must be "boolean", "once"/],
    [{ maxPlayers: 65 }, /maxPlayers must be a whole number from 1 to 64/],
    [{ update() {} }, /"update" is not known in a game/],
  ];
  for (const [change, message] of faults) assert.throws(() => defineGame({ ...tally, ...change }), { message });
  assert.throws(() => syncTest({ ...tally, step: async () => {} }), { message: /step must not be async/ });
});

test("step sees every value of its inputs and of the random source, and no other", () => {
  const seen = { push: new Set(), die: new Set() };
  const step = (_, { players, random }) => {
    for (const { input } of players) seen.push.add(input.push);
    seen.die.add(random.integer(1, 6));
  };
  syncTest({ ...tally, step });
  assert.deepEqual([...seen.push].sort(), [-1, -2, 0, 1, 2, 3, 4, 5]);
  assert.deepEqual([...seen.die].sort(), [1, 2, 3, 4, 5, 6]);
});

test("the maths helpers are within 1e-14 of Math's, and call none that engines round differently", () => {
  const spread = (limit) => Array.from({ length: 2001 }, (_, index) => ((index - 1000) / 1000) ** 3 * limit);
  const edges = [0, -0, 1, -1, 1 / 0, -1 / 0, Number.NaN];
  const pairs = (limit) => [...spread(limit).filter((_, index) => index % 37 === 0), ...edges];
  const cases = { sin: 1e5, cos: 1e5, tan: 10, asin: 1, acos: 1, atan: 1e3, exp: 700, log: 1e9 };
  const assertClose = (name, ...given) => {
    const [ours, theirs] = [maths[name](...given), Math[name](...given)];
    const close = Object.is(ours, theirs) || Math.abs(ours - theirs) <= 1e-14 * Math.abs(theirs);
    assert.ok(close, `${name}(${given}) is ${ours}, not ${theirs}`);
  };
  for (const [name, limit] of Object.entries(cases)) for (const x of [...spread(limit), ...edges]) assertClose(name, x);
  for (const y of pairs(50)) for (const x of pairs(50)) assertClose("atan2", y, x);
  for (const x of spread(50)) {
    assertClose("hypot", x, 3, -4);
    for (const exponent of [0, 2, -3, 0.5, 1.7]) assertClose("pow", x, exponent);
  }
  assertClose("log", 5e-324);
  syncTest(setting(() => Object.values(maths).map((helper) => helper(0.5, 0.25))));
});

test("light-cycles has under 150 lines and passes the sync test", async () => {
  const folder = joinPath(ROOT, "examples/light-cycles");
  const sources = readdirSync(folder).filter((name) => name.endsWith(".ts"));
  const lines = sources.flatMap((name) => readFileSync(joinPath(folder, name), "utf8").trimEnd().split("\n"));
  assert.ok(lines.length < 150, `${lines.length} lines`);

  const outfile = joinPath(scratchFolder(), "game.mjs");
  const sdk = new URL("relay.js", SDK_URL).href;
  const entryPoints = [joinPath(folder, "game.ts")];
  buildSync({ entryPoints, outfile, bundle: true, format: "esm", alias: { "tickline/relay": sdk }, external: [sdk] });
  syncTest((await import(pathToFileURL(outfile))).game, { ticks: 900, players: 8 });
});

test("each model's SDK is under 120 kB gzipped, with its module", () => {
  for (const name of ["tickline", "relay"]) {
    const sizes = ["js", "wasm"].map((type) => gzipSync(readFileSync(joinPath(SITE, `sdk/${name}.${type}`))).length);
    assert.ok(sizes[0] + sizes[1] < 120_000, `${name}: ${sizes}`);
  }
});
