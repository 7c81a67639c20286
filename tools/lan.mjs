// Machines on links, for tests and benchmarks. All are network namespaces made here, which end with this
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

/** It ends when its input closes, so it doesn't outlive this process. */
async function startHelper(program, ...args) {
  const helper = spawn(program, args, { env, stdio: ["pipe", "ignore", "ignore"] });
  await once(helper, "spawn");
  helper.unref();
  return helper;
}

/** The namespace lasts as long as `helper`. */
async function openNamespace() {
  if (!isInside()) throw new Error("call moveIntoOwnNetwork first");
  const helper = await startHelper("unshare", "--net", "cat");
  const path = `/proc/${helper.pid}/ns/net`;
  await until(() => readlinkSync(path) !== ownNamespace(), "a network namespace");
  return { helper, prefix: ["nsenter", `--net=${path}`] };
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
  const helpers = [];
  const start = async (...command) => helpers.push(await startHelper(...command));
  const { helper, prefix } = await openNamespace();
  helpers.push(helper);
  const { pid } = helper;
  const client = new Machine([], "to-server");
  const server = new Machine(prefix, "to-client");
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
      for (const each of helpers) each.kill("SIGKILL");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

let homeCount = 0;

/**
 * A machine behind a NAT router, whose outer side leads to this process's network. That forwards between homes. The NAT
 * lets in only answers. It keeps a socket's port, unless it is `symmetric`.
 */
export async function createHome({ symmetric = false } = {}) {
  const [outer, inner] = [await openNamespace(), await openNamespace()];
  homeCount += 1;
  const subnet = `198.18.${homeCount}`;
  const internet = new Machine([], `home${homeCount}`);
  const router = new Machine(outer.prefix, "wan");
  const machine = new Machine(inner.prefix, "eth");
  internet.ip(`link add ${internet.device} type veth peer name wan netns ${outer.helper.pid}`);
  router.ip(`link add lan type veth peer name eth netns ${inner.helper.pid}`);
  for (const [owner, device, address] of [
    [internet, internet.device, `${subnet}.1`],
    [router, "wan", `${subnet}.2`],
    [router, "lan", "192.168.0.1"],
    [machine, "eth", "192.168.0.2"],
  ]) {
    owner.ip(`address add ${address}/24 dev ${device}`);
    owner.ip(`link set ${device} up`);
  }
  router.ip(`route add default via ${subnet}.1`);
  machine.ip("route add default via 192.168.0.1");
  machine.ip("link set lo up");
  for (const { prefix } of [internet, router]) run([...prefix, "tee", "/proc/sys/net/ipv4/ip_forward"], "1");
  // Were the router itself to take a stranger's packet, Linux would count that port as in use toward the stranger.
  const rules = `table ip home {
    chain outward { type nat hook postrouting priority srcnat; oifname "wan" masquerade ${symmetric ? "fully-random" : ""}; }
    chain own { type filter hook input priority filter; iifname "wan" drop; }
  }\n`;
  run([...router.prefix, "nft", "-f", "-"], rules);

  return {
    machine,
    /** The far end of the router's outer link. */
    internet,
    close() {
      internet.filter();
      internet.ip(`link delete ${internet.device}`);
      for (const { helper } of [outer, inner]) helper.kill("SIGKILL");
    },
  };
}
