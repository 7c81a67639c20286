import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, HOST, projectPath, runSetup, startProgram, startScript } from "../common/processes.mjs";
import { STORED_INPUTS, scratchFolder, WORKLOAD, watchRelay } from "../relay/common.mjs";

// Debian keeps it off an ordinary user's PATH.
const SERVER = existsSync("/usr/sbin/nats-server") ? "/usr/sbin/nats-server" : "nats-server";

export async function installNats() {
  if (!existsSync(projectPath("bench/nats/node_modules/.package-lock.json"))) {
    await runSetup("npm", ["ci"], { cwd: projectPath("bench/nats") });
  }
}

async function withNats(options, measure) {
  const [port, store] = [await freePort(), scratchFolder()];
  const server = startProgram(SERVER, ["--jetstream", "--store_dir", store, "--addr", HOST, "--port", port]);
  await server.printed("stderr", /Server is ready/);
  const load = startScript(process.execPath, "bench/nats/load.mjs", { ...WORKLOAD, ...options, port });
  const figures = await measure(await load.reply(), { server, store, load });
  await load.stop();
  await server.stop();
  return figures;
}

export async function measureNats(seconds) {
  const live = await withNats({}, async (_ready, { server, store, load }) => {
    await sleep(4000);
    const before = await load.reply("counters");
    const costAt = await watchRelay(server, store, seconds);
    const after = await load.reply("counters");
    const clientSeconds = (WORKLOAD.rooms * WORKLOAD.players * (after.at - before.at)) / 1000;
    return {
      ...costAt((after.inputs - before.inputs) / WORKLOAD.players / clientSeconds),
      bytes_down_per_client_s: (after.bytes - before.bytes) / clientSeconds,
    };
  });
  return { ...live, ...(await withNats({ storedInputs: STORED_INPUTS }, (figures) => figures)) };
}
