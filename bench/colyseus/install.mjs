import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { projectPath, runSetup } from "../common/processes.mjs";

const NODE_VERSION = 22; // the oldest that Colyseus runs on

const versionOf = (program) => spawnSync(program, ["--version"], { encoding: "utf8" }).stdout;
const isRecent = (node) => Number(versionOf(node)?.match(/^v(\d+)/)?.[1]) >= NODE_VERSION;
const modified = (path) => statSync(projectPath(path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

async function findOrInstallNode() {
  const [fromConda, fromNpm] = ["conda", "npm"].map((source) => projectPath(`build/bench/node-${source}`));
  const folders = [...process.env.PATH.split(delimiter), join(fromConda, "bin"), join(fromNpm, "node_modules/.bin")];
  const find = () => folders.map((folder) => join(folder, "node")).find(isRecent);
  if (find()) return find();

  if (versionOf("micromamba")) {
    console.error(`Colyseus needs Node ${NODE_VERSION}: installing it from conda-forge into ${fromConda}`);
    const channel = ["--override-channels", "--channel", "conda-forge"];
    await runSetup("micromamba", ["create", "-qy", "--prefix", fromConda, ...channel, `nodejs=${NODE_VERSION}`]);
  } else {
    console.error(`Colyseus needs Node ${NODE_VERSION}: installing the npm package "node" into ${fromNpm}`);
    await runSetup("npm", ["install", "--prefix", fromNpm, "--no-audit", "--no-fund", `node@${NODE_VERSION}`]);
  }
  if (!find()) throw new Error(`the installed Node doesn't run; put Node ${NODE_VERSION} or later on the PATH`);
  return find();
}

/** Installs what is missing, and returns the path of a Node that runs Colyseus. */
export async function installColyseus() {
  const node = await findOrInstallNode();
  if (modified("bench/colyseus/package-lock.json") > modified("bench/colyseus/node_modules/.package-lock.json")) {
    console.error("Installing Colyseus into bench/colyseus/node_modules");
    const env = { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` };
    await runSetup("npm", ["ci"], { cwd: projectPath("bench/colyseus"), env });
  }
  return node;
}
