import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const checker = fileURLToPath(new URL("../../tools/check-modules.mjs", import.meta.url));
const headers = ["include/tickline", "examples/plaza", "src/base", "src/link", "src/node", "src/io/text", "src/host"];

/** Checks a small project that holds `file`, and an empty a.hpp in each of the folders above. */
function check(file, text) {
  const root = mkdtempSync(join(tmpdir(), "tickline-modules-"));
  try {
    for (const [path, content] of [...headers.map((folder) => [`${folder}/a.hpp`, ""]), [file, text]]) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
    return spawnSync(process.execPath, [checker, root], { encoding: "utf8" });
  } finally {
    rmSync(root, { recursive: true });
  }
}

for (const [file, ...includes] of [
  ["src/base/x.cpp", '"a.hpp"', '"base/a.hpp"', "<tickline/a.hpp>", "<chrono>"],
  ["src/node/x.cpp", '"link/a.hpp"', '"base/a.hpp"'],
  ["src/sim/x.cpp", '"node/a.hpp"'],
  ["src/io/net/x.cpp", '"io/text/a.hpp"', '"node/a.hpp"', "<boost/beast/core.hpp>", "<thread>"],
  ["src/host/x.cpp", '"io/text/a.hpp"'],
  ["src/cli/x.cpp", '"host/a.hpp"', '"plaza/a.hpp"'],
  ["include/tickline/detail/x.hpp", "<tickline/a.hpp>", "<vector>"],
  ["examples/plaza/x.cpp", '"a.hpp"', '"plaza/a.hpp"', "<tickline/a.hpp>", "<cstdio>"],
  ["examples/arena/native/x.cpp", "<SDL.h>", "<CLI/CLI.hpp>"],
]) {
  test(`${file} may include ${includes.join(", ")}`, () => {
    const { status, stderr } = check(file, includes.map((header) => `#include ${header}\n`).join(""));
    assert.equal(status, 0, stderr);
  });
}

for (const [file, header, rule] of [
  ["src/base/x.cpp", '"link/a.hpp"', "src/base may include only"],
  ["src/game/x.cpp", '"../link/a.hpp"', "src/game may include only"],
  ["src/replication/x.cpp", "<node/a.hpp>", "src/replication may include only"],
  ["src/node/x.cpp", '"io/generated.hpp"', "src/node may include only"],
  ["src/wasm/x.cpp", '"node/a.hpp"', "src/wasm may include only"],
  ["src/sim/x.cpp", '"plaza/a.hpp"', "src/sim may include only"],
  ["src/io/net/x.cpp", '"host/a.hpp"', "src/io may include only"],
  ["src/node/x.cpp", "<thread>", "may not reach threads"],
  ["src/link/x.hpp", "<sys/socket.h>", "may not reach the operating system"],
  ["src/link/x.hpp", "<sodium.h>", "may not reach entropy"],
  ["include/tickline/x.hpp", '"base/a.hpp"', "the standard library"],
  ["include/tickline/x.hpp", "<fmt/core.h>", "the standard library"],
  ["examples/arena/x.cpp", '"../plaza/a.hpp"', "examples/arena may include only"],
  ["examples/arena/native/x.cpp", '"base/a.hpp"', "examples/arena may include only"],
  ["examples/plaza/x.cpp", "<SDL.h>", "the standard library"],
  ["examples/arena/x.cpp", "<unistd.h>", "the standard library"],
  ["src/io/net/x.hpp", "<boost/beast.hpp>", "only .cpp files under src/io"],
  ["src/cli/x.cpp", "<boost/beast/http.hpp>", "only .cpp files under src/io"],
]) {
  test(`${file} may not include ${header}`, () => {
    const { status, stderr } = check(file, `/* two\nlines */\n#include ${header}\n`);
    assert.equal(status, 1);
    assert.ok(stderr.startsWith(`${file}:3: includes ${header}`) && stderr.includes(rule), stderr);
  });
}

test("the core may not read a clock or draw entropy", () => {
  const { stderr } = check("src/node/x.cpp", "f(1'000, steady_clock::now(), 2'000);\nstd::random_device seed;\n");
  assert.match(stderr, /x\.cpp:1: uses steady_clock::now.*\n.*x\.cpp:2: uses random_device/);
});

test("comments and strings are not code", () => {
  const text = '// random_device\n/*\n#include <thread>\n*/\nauto why = "no steady_clock::now";\n';
  assert.equal(check("src/node/x.cpp", text).status, 0);
});

test("everything in src belongs to a known module", () => {
  assert.match(check("src/extras/notes.txt", "").stderr, /^src\/extras: this folder is not a module/);
  assert.match(check("src/x.cpp", "").stderr, /^src\/x\.cpp:1: this file is in no module/);
});
