import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { isFields, toUtf8 } from "../common.ts";
import { TicklineError } from "../types.ts";
import { OutsideWatch } from "./outside.ts";
import { fromJson } from "./plain-data.ts";
import type { Rules } from "./rules.ts";
import { Runner } from "./runner.ts";
import { makeScript } from "./script.ts";
import { compareRuns } from "./sync-test.ts";

const FORMAT = 1;
const TICKS = 240;
const TICKS_BETWEEN_SAVES = 20;

/**
 * Tells builds apart by what they do in a made-up match. A hash of `step`'s source would miss its helpers and
 * constants, and would change with the minifier.
 */
function fingerprintOf(rules: Rules, settings: string): string {
  const match = { seed: 1n, settings, lastTick: TICKS };
  const script = makeScript(rules, { ticks: TICKS, players: Math.min(rules.maxPlayers, 4), seed: 1n, commands: [] });
  const play = () => {
    const declared = rules.inputs.controls.map(({ name, isBoolean, once, min, count }) => [
      name,
      isBoolean,
      once,
      min,
      count,
    ]);
    const hash = sha256.create().update(toUtf8(JSON.stringify(declared)));
    const runner = new Runner(rules, match);
    for (const tick of script) {
      runner.step(tick);
      if (tick.number % TICKS_BETWEEN_SAVES === 0) hash.update(toUtf8(runner.save()));
    }
    return bytesToHex(hash.digest()).slice(0, 16);
  };
  // A game that is not deterministic would otherwise put each player in a session of their own, without a word.
  return OutsideWatch.during(false, (watch) => {
    const fingerprint = play();
    if (play() === fingerprint && !watch.call) return fingerprint;
    watch.call = null;
    compareRuns(rules, match, script, watch);
    throw new TicklineError("not_deterministic", "two runs of the game differ; keep all that changes inside the state");
  });
}

/** What a log's header holds as its settings. `settings` is JSON. */
export function writeLogSettings(rules: Rules, settings: string): string {
  return JSON.stringify({ format: FORMAT, rules: fingerprintOf(rules, settings), settings: JSON.parse(settings) });
}

/** The game's settings as JSON, or null if the log is not of these rules. The text may be anything. */
export function readLogSettings(rules: Rules, text: string): string | null {
  const logged = fromJson(text);
  if (!isFields(logged) || logged.format !== FORMAT || !isFields(logged.settings)) return null;
  const settings = JSON.stringify(logged.settings);
  return writeLogSettings(rules, settings) === text ? settings : null;
}
