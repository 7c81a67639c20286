import { setTimeout as sleep } from "node:timers/promises";
import { TICK_HZ, watchServer } from "../common/measure.mjs";
import { freePort, startScript } from "../common/processes.mjs";
import { installColyseus } from "./install.mjs";

async function measure(node, workload) {
  const config = { ...workload, hz: TICK_HZ, port: await freePort() };
  const server = startScript(node, "bench/colyseus/server.mjs", config);
  await server.reply();
  const load = startScript(node, "bench/colyseus/load.mjs", config);
  await load.reply();
  await server.whileAlive(sleep(workload.warmup * 1000));

  const counters = async () => ({ ...(await load.reply("counters")), seconds: performance.now() / 1000 });
  const before = await counters();
  const cost = await watchServer(server, workload);
  const after = await counters();
  await Promise.all([load.stop(), server.stop()]);
  const clientSeconds = workload.rooms * workload.players * (after.seconds - before.seconds);
  return {
    ...cost,
    bytes_down_per_client_s: (after.bytesDown - before.bytesDown) / clientSeconds,
    updates_received_per_client_s: (after.updates - before.updates) / clientSeconds,
    clients_connected: after.connected,
  };
}

export async function prepareColyseus() {
  const node = await installColyseus();
  return (workload) => measure(node, workload);
}
