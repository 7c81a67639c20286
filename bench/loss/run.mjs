// The gaps between updates on each transport, over a link that loses packets. Prints one JSON array.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createLan, moveIntoOwnNetwork, SERVER_ADDRESS } from "../../tools/lan.mjs";
import { projectPath, startProgram } from "../common/processes.mjs";

const LOSS_PERCENT = 5;
const ROUND_TRIPS_MS = [0, 50, 100];
const PLAYERS = 8;

moveIntoOwnNetwork();
const seconds = Number(process.argv[2]);
const tickline = projectPath("build/bin/tickline");
const data = mkdtempSync(join(tmpdir(), "tickline-bench-"));
process.on("exit", () => rmSync(data, { recursive: true, force: true }));

async function measure(lan, transport) {
  const [enter, ...words] = [...lan.server.prefix, tickline, "serve", "--listen", `${SERVER_ADDRESS}:0`];
  const server = startProgram(enter, [...words, "--data", data]);
  const [url] = await server.printed("stdout", /http:\/\/[\d.]+:\d+(?=\D)/);
  const crowd = ["--world", "plaza", "--players", PLAYERS, "--transport", transport];
  lan.lose(LOSS_PERCENT);
  const report = JSON.parse(
    await startProgram(tickline, ["bots", url, ...crowd, "--seconds", seconds, "--json"]).result(seconds + 60),
  );
  await server.stop();
  const [packets, lost] = lan.client.counters();
  return { transport, loss_percent: (100 * lost) / packets, ...report };
}

const runs = [];
for (const roundTripMs of ROUND_TRIPS_MS) {
  const lan = await createLan({ roundTripMs });
  for (const transport of ["quic", "websocket"]) {
    runs.push({ round_trip_ms: roundTripMs, ...(await measure(lan, transport)) });
  }
  lan.close();
}
console.log(JSON.stringify(runs));
