// Two machines on one link, for tests and benchmarks. Both are network namespaces made here, which end with this
// process, so the host's own network is never touched.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const SERVER_ADDRESS = "10.77.0.1";
export const CLIENT_ADDRESS = "10.77.0.2";

const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
const ownNamespace = () => readlinkSync("/proc/self/ns/net");
const isInside = () => ![undefined, ownNamespace()].includes(process.env.TICKLINE_HOST_NETWORK);

/** Runs this script again as the clients' machine, and exits as that does. Returns only in there. */
export function moveIntoOwnNetwork() {
  if (isInside()) {
    run(["ip", "link", "set", "lo", "up"]);
    return;
  }
  const asRoot = process.getuid() === 0 ? [] : ["--user", "--map-root-user"];
  const script = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const { status, error } = spawnSync("unshare", [...asRoot, "--net", ...script], {
    stdio: "inherit",
    env: { ...env, TICKLINE_HOST_NETWORK: ownNamespace() },
  });
  if (error) throw new Error(`cannot run unshare, which is in util-linux: ${error.message}`);
  process.exit(status ?? 1);
}

function run([program, ...args], input) {
  return execFileSync(program, args, { env, input, encoding: "utf8", stdio: "pipe" });
}

async function until(check, what) {
  for (let tries = 0; tries < 1000; tries++, await sleep(10)) if (check()) return;
  throw new Error(`gave up waiting for ${what}`);
}

class Machine {
  /** `prefix` goes before a command that is to run on this machine. */
  constructor(prefix, device) {
    Object.assign(this, { prefix, device });
  }

  ip(words) {
    return run([...this.prefix, "ip", ...words.split(" ")]);
  }

  /** Replaces the nftables rules for what comes in from the link, and for what goes out on it. */
  filter(incoming = [], outgoing = []) {
    const chain = (hook, side, rules) => `chain ${hook}_rules {
      type filter hook ${hook} priority raw
      ${rules.map((rule) => `${side} "${this.device}" ${rule}`).join("\n")}
    }`;
    const chains = [chain("prerouting", "iifname", incoming), chain("postrouting", "oifname", outgoing)];
    run([...this.prefix, "nft", "-f", "-"], `flush ruleset\ntable inet lan {\n${chains.join("\n")}\n}\n`);
  }

  /** The packets that each `counter` in the rules has seen. */
  counters() {
    const rules = run([...this.prefix, "nft", "list", "ruleset"]);
    return [...rules.matchAll(/counter packets (\d+)/g)].map(([, count]) => Number(count));
  }
}

/** This process is on `client`. Delay needs vde-switch and vde-wirefilter, since not every kernel has netem. */
export async function createLan({ roundTripMs = 0 } = {}) {
  if (!isInside()) throw new Error("call moveIntoOwnNetwork first");
  const helpers = [];
  /** Each ends when its input closes, so none outlives this process. */
  async function start(program, ...args) {
    const helper = spawn(program, args, { env, stdio: ["pipe", "ignore", "ignore"] });
    await once(helper, "spawn");
    helpers.push(helper);
    helper.unref();
    return helper;
  }

  const { pid } = await start("unshare", "--net", "cat");
  await until(() => readlinkSync(`/proc/${pid}/ns/net`) !== ownNamespace(), "the server's network namespace");
  const client = new Machine([], "to-server");
  const server = new Machine(["nsenter", `--net=/proc/${pid}/ns/net`], "to-client");
  const folder = mkdtempSync(join(tmpdir(), "tickline-lan-"));
  if (roundTripMs === 0) {
    client.ip(`link add ${client.device} type veth peer name ${server.device}`);
  } else {
    const hub = join(folder, "hub");
    for (const { device } of [client, server]) client.ip(`tuntap add ${device} mode tap`);
    await start("vde_switch", "--hub", "--tap", client.device, "--sock", hub);
    await until(() => existsSync(join(hub, "ctl")), "vde_switch");
    await start("wirefilter", "-v", `${hub}:tap://${server.device}`, "-d", String(roundTripMs / 2));
    client.ip(`link set ${server.device} up`);
    await until(() => client.ip(`link show ${server.device}`).includes("LOWER_UP"), "wirefilter");
  }
  client.ip(`link set ${server.device} netns ${pid}`);
  server.ip("link set lo up");
  server.ip(`address add ${SERVER_ADDRESS}/24 dev ${server.device}`);
  client.ip(`address add ${CLIENT_ADDRESS}/24 dev ${client.device}`);
  for (const machine of [client, server]) {
    // Its late IPv6 address would look to Chromium like a change of network.
    machine.ip(`link set ${machine.device} addrgenmode none`);
    machine.ip(`link set ${machine.device} up`);
  }

  return {
    client,
    server,
    /** The same rules at both ends. Packets are dropped on arrival, so that a sender is told nothing. */
    filter(...rules) {
      for (const machine of [client, server]) machine.filter(rules);
    },
    /** Its counters are of all packets, and of those lost. */
    lose(percent) {
      this.filter("counter", `numgen random mod 100 < ${percent} counter drop`);
    },
    close() {
      client.filter();
      client.ip(`link delete ${client.device}`);
      for (const helper of helpers) helper.kill("SIGKILL");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
