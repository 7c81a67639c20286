// What Tickline aims for, and whether a run reached it.
import { basename } from "node:path";
import { TICK_HZ } from "./common/measure.mjs";

// At most one part in `divisor` of what Colyseus takes.
const SERVER_TARGETS = [
  { name: "bytes", size: "1x64", figure: "bytes_down_per_client_s", divisor: 8 },
  { name: "bytes", size: "1x200", figure: "bytes_down_per_client_s", divisor: 10 },
  { name: "CPU", size: "25x8", figure: "server_cpu_us_per_client_tick", divisor: 3 },
  { name: "CPU over QUIC", side: "quic", size: "25x8", figure: "server_cpu_us_per_client_tick", divisor: 2 },
  { name: "memory", size: "25x8", figure: "server_rss_mb", divisor: 4 },
  { name: "memory", size: "1x64", figure: "server_rss_mb", divisor: 4 },
  { name: "memory", size: "1x200", figure: "server_rss_mb", divisor: 4 },
];

// Most bits per entity-tick by baseline age, for files whose name holds the key.
const CODEC_TARGETS = { fighters: { 1: 8, 6: 18 }, football: { 1: 7, 6: 15 } };

/** A server that drops updates or clients does less work, which must not pass for efficiency. */
export const keptUp = (run, clients) =>
  run.updates_received_per_client_s >= 0.98 * TICK_HZ && run.clients_connected === clients;

export const fraction = (ratio) => (ratio > 0 && ratio < 1 ? `1/${(1 / ratio).toFixed(1)}` : `${ratio.toFixed(1)}x`);

export function judge(servers, codec) {
  const serverTargets = SERVER_TARGETS.flatMap(({ name, side = "tickline", size, figure, divisor }) => {
    const { [side]: tickline, colyseus } = servers[size] ?? {};
    if (!tickline || !colyseus) return [];
    const ratio = tickline[figure] / colyseus[figure];
    return {
      target: `${name} at ${size}: at most 1/${divisor} of Colyseus`,
      measured: fraction(ratio) + (tickline.kept_up ? "" : ", but fell behind"),
      met: tickline.kept_up && ratio <= 1 / divisor,
    };
  });
  const codecTargets = codec.flatMap(({ file, baseline_age: age, bits_per_entity_tick: bits }) => {
    const kind = Object.keys(CODEC_TARGETS).find((key) => basename(file).includes(key));
    if (!kind) return [];
    const most = CODEC_TARGETS[kind][age];
    return {
      target: `${kind} at baseline age ${age}: at most ${most} bits`,
      measured: bits.toFixed(2),
      met: bits <= most,
    };
  });
  return [...serverTargets, ...codecTargets];
}
