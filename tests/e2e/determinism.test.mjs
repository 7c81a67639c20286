// Builds tests/determinism/arena_checksums.cpp with each compiler, and compares every frame.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
// Always the same folder, so that ccache knows the files again.
const FOLDER = "build/determinism";
const FLAGS = ["-std=c++23", "-fno-exceptions", "-ffp-contract=off", "-DNDEBUG", "-Iinclude", "-Isrc", "-Iexamples"];

const BUILDS = {
  "g++": { compiler: "g++", flags: ["-O2"], runner: [] },
  clang: { compiler: "clang++-19", flags: ["-O2"], runner: [] },
  WebAssembly: {
    compiler: "clang++-19",
    flags: ["--target=wasm32-wasi", "-fno-rtti", "-mbulk-memory", "-mnontrapping-fptoint", "-Os"],
    runner: [process.execPath, "--experimental-wasi-unstable-preview1", "tests/e2e/support/run-wasi.mjs"],
  },
  arm64: { compiler: "aarch64-linux-gnu-g++", flags: ["-O2", "-static"], runner: ["qemu-aarch64"] },
};

function run(program, ...args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: ROOT, encoding: "utf8", timeout: 600_000 });
  assert.equal(status, 0, `${program}: ${error ? `${error.message}; ./dev test installs it` : stderr}`);
  return stdout;
}

/** As one file, which builds several times faster. */
function joinSources() {
  const inFolder = (folder) => readdirSync(join(ROOT, folder)).map((name) => `${folder}/${name}`);
  const sources = [
    ...["src/base", "src/game"].flatMap(inFolder).filter((path) => path.endsWith(".cpp")),
    ...["effects", "engine", "game_runner", "game_state", "input_format"].map((name) => `src/rollback/${name}.cpp`),
    "tests/determinism/arena_checksums.cpp",
  ];
  mkdirSync(join(ROOT, FOLDER), { recursive: true });
  writeFileSync(join(ROOT, FOLDER, "all.cpp"), sources.map((path) => `#include "../../${path}"\n`).join(""));
}

function linesFrom(name) {
  const { compiler, flags, runner } = BUILDS[name];
  const program = `${FOLDER}/${name}`;
  run("ccache", compiler, ...FLAGS, ...flags, "-c", `${FOLDER}/all.cpp`, "-o", `${program}.o`);
  run(compiler, ...flags, `${program}.o`, "-o", program);
  return run(...runner, program)
    .trimEnd()
    .split("\n");
}

let expected;
before(() => {
  joinSources();
  expected = linesFrom("g++");
});

test("the match has shots, deaths and respawns, and its state keeps changing", (t) => {
  t.diagnostic(expected.at(-1));
  const [shots, deaths, respawns] = expected.at(-1).match(/\d+/g).map(Number);
  assert.ok(shots > 500 && deaths > 20 && respawns > 20, expected.at(-1));
  assert.equal(expected.length, 6001);
  assert.ok(new Set(expected).size > 5900);
});

for (const name of Object.keys(BUILDS).slice(1)) {
  test(`${name} gives the checksums that g++ gives`, () => {
    const lines = linesFrom(name);
    const frame = expected.findIndex((line, index) => lines[index] !== line);
    assert.equal(frame, -1, `frame ${frame} ends with ${lines[frame]}, and with ${expected[frame]} from g++`);
  });
}
