import { mkdirSync } from "node:fs";
import { projectPath, runSetup, startProgram } from "../common/processes.mjs";

const UPDATE_BYTES = 60;

export async function prepareFloor() {
  const program = projectPath("build/bench/floor");
  mkdirSync(projectPath("build/bench"), { recursive: true });
  await runSetup("g++", ["-O2", "-std=c++23", projectPath("bench/floor/floor.cpp"), "-o", program]);
  return async ({ rooms, players, seconds }) => {
    const run = startProgram(program, ["tcp", rooms * players, UPDATE_BYTES, seconds]);
    return { server_cpu_us_per_client_tick: Number(await run.result(seconds + 60)) };
  };
}
