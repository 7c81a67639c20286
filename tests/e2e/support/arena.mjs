// Runs arena_p2p, and reads what it prints.
import assert from "node:assert/strict";
import { programFor } from "./programs.mjs";

/** Starts it with no window, to play up to `frames`. `result()` resolves to its JSON once it has ended well. */
export function headlessArena(t, args, frames, options) {
  const program = programFor(t, "arena_p2p", [...args, "--headless", "--json", "--frames", frames], options);
  const result = async () => {
    const { status, stdout, stderr } = await program.ended();
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  };
  return { ...program, result };
}

/** Resolves to the programs' results, which must show one state and no desync. */
export async function agreedResults(programs) {
  const results = await Promise.all(programs.map((program) => program.result()));
  assert.match(results[0].checksum, /^[0-9a-f]{16}$/);
  for (const result of results) {
    assert.deepEqual([result.checksum, result.desyncs], [results[0].checksum, 0], JSON.stringify(results));
  }
  return results;
}
