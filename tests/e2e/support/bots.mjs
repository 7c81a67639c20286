import assert from "node:assert/strict";
import { startProgram } from "./programs.mjs";

/** Starts bots for the length of a test, and resolves once all are connected. `finish()` gives their report. */
export async function botsFor(t, url, args) {
  const bots = startProgram("tickline", ["bots", url, "--seconds", 600, "--json", ...args]);
  t.after(() => bots.kill());
  await bots.printed(/^all connected/m);
  async function finish() {
    const { status, stdout, stderr } = await bots.stop("SIGINT");
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  }
  return { ...bots, finish };
}
