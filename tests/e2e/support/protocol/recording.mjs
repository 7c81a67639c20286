// Plays a file of tests/golden through the decoder.
import { readFileSync } from "node:fs";
import { Decoder } from "./packets.mjs";

function stateLine(snapshots) {
  const rows = snapshots.rows().map(({ slot, generation, row }) => `${slot}:${generation},${row}`);
  return ["state", snapshots.tick, ...rows].join(" ");
}

/** `states` pairs each `state` line with what the decoder made of the packets before it. */
export function playRecording(name) {
  const text = readFileSync(new URL(`../../../golden/${name}`, import.meta.url), "utf8");
  const decoder = new Decoder();
  const packets = [];
  const states = [];
  for (const [i, line] of text.trimEnd().split(/\r?\n/).entries()) {
    const [word, hex] = line.split(" ");
    const place = `${name}:${i + 1}`;
    try {
      if (word === "state") states.push({ place, recorded: line, decoded: stateLine(decoder.snapshots) });
      else packets.push(decoder.decode(word, Buffer.from(hex, "hex")));
    } catch (cause) {
      throw new Error(`${place}: ${cause.message}`, { cause });
    }
  }
  return { packets, states, used: decoder.snapshots.used };
}
