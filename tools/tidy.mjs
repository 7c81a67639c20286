// Runs clang-tidy in parallel, skipping files that passed before and haven't changed.
// Usage: node tools/tidy.mjs BUILD_FOLDER FILE.cpp...
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join, relative, resolve } from "node:path";

const TIDY = "clang-tidy-19";
const CLANG = "clang++-19";

function run(program, args, cwd) {
  return new Promise((done) => {
    execFile(program, args, { cwd, maxBuffer: 1 << 29 }, (error, stdout, stderr) => {
      done({ ok: !error, stdout, stderr: stderr || (error?.message ?? "") });
    });
  });
}

/** The flags of a compile command, without the compiler, the source and the output. */
function flagsOf({ command, file }) {
  const words = command
    .match(/(?:\\.|"(?:\\.|[^"\\])*"|[^\s"\\])+/g)
    .map((word) => word.replace(/\\(.)|"/g, (_, escaped) => escaped ?? ""));
  words.splice(words.indexOf("-o"), 2);
  return words.slice(1).filter((word) => word !== "-c" && word !== file);
}

/** The build is for g++, and clang stops at a flag that it doesn't know. */
async function flagsClangRefuses(entries) {
  const refused = new Set();
  for (const flag of new Set(entries.flatMap(flagsOf).filter((word) => /^-(f|m|W|-param=)/.test(word)))) {
    const { ok } = await run(CLANG, ["-Werror", flag, "-fsyntax-only", "-xc++", "/dev/null"]);
    if (!ok) refused.add(flag);
  }
  return refused;
}

/** A file that the build doesn't compile borrows the command of its nearest neighbour, less the ban on exceptions. */
function entryFor(path, entries) {
  const distance = ({ file }) => (file === path ? 0 : relative(path, file).split("/").length);
  return entries.reduce((best, entry) => (distance(entry) < distance(best) ? entry : best));
}

/** A hash of all that decides the result: the tool, its settings, the flags and the text of every included file. */
async function fingerprint(path, flags, directory) {
  const hash = createHash("sha256").update(JSON.stringify([path, flags]));
  for (const [program, ...args] of [
    [TIDY, "--version"],
    [TIDY, "--dump-config", path, "--"],
    [CLANG, ...flags, "-w", "-E", "-frewrite-includes", path],
  ]) {
    const { ok, stdout } = await run(program, args, directory);
    if (!ok) return undefined;
    hash.update(stdout);
  }
  return hash.digest("hex");
}

const [build, ...files] = process.argv.slice(2);
if (files.length === 0) {
  console.error("usage: node tools/tidy.mjs BUILD_FOLDER FILE.cpp...");
  process.exit(2);
}
const entries = JSON.parse(readFileSync(join(build, "compile_commands.json"), "utf8"));
const refused = await flagsClangRefuses(entries);
const passed = join(build, "tidy-passed");
mkdirSync(passed, { recursive: true });

async function check(file) {
  const path = resolve(file);
  const entry = entryFor(path, entries);
  const applies = (flag) => !refused.has(flag) && (entry.file === path || flag !== "-fno-exceptions");
  const flags = flagsOf(entry).filter(applies);
  const key = await fingerprint(path, flags, entry.directory);
  if (key && existsSync(join(passed, key))) return true;
  const { ok, stdout, stderr } = await run(TIDY, ["--quiet", path, "--", ...flags], entry.directory);
  console.log(ok ? `ok      ${file}` : `FAILED  ${file}\n${stdout || stderr}`);
  // A file that was edited during the run has not been checked as it now is.
  if (ok && key && key === (await fingerprint(path, flags, entry.directory))) writeFileSync(join(passed, key), "");
  return ok;
}

// Large files first, so that the run doesn't end with one core busy.
const queue = [...files].sort((a, b) => statSync(b).size - statSync(a).size);
let failures = 0;
async function work() {
  while (queue.length > 0) {
    if (!(await check(queue.shift()))) failures++;
  }
}
await Promise.all(Array.from({ length: Number(process.env.CMAKE_BUILD_PARALLEL_LEVEL) || cpus().length }, work));
console.log(`clang-tidy found problems in ${failures} of ${files.length} files`);
process.exitCode = failures === 0 ? 0 : 1;
