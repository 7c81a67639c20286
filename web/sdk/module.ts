import { IN_NODE, messageOf } from "./common.ts";
import type { WasmSource } from "./options.ts";
import { TicklineError } from "./types.ts";

const compiled = new Map<string, Promise<WebAssembly.Module>>();

function unavailable(what: string, cause: unknown): TicklineError {
  return new TicklineError("wasm_unavailable", `cannot load ${what}: ${messageOf(cause)}`);
}

async function readBytes(address: string): Promise<BufferSource> {
  if (IN_NODE && !/^(https?|data):/.test(address)) {
    const { readFile } = await import("node:fs/promises");
    return new Uint8Array(await readFile(address.startsWith("file:") ? new URL(address) : address));
  }
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.arrayBuffer();
}

async function compileFrom(address: string): Promise<WebAssembly.Module> {
  try {
    // Not compileStreaming, which fails on hosts that send the wrong content type.
    return await WebAssembly.compile(await readBytes(address));
  } catch (error) {
    compiled.delete(address);
    throw unavailable(address, error);
  }
}

/** Each address is fetched and compiled once, however many clients use it. */
export async function loadModule(source: WasmSource): Promise<WebAssembly.Module> {
  if (source instanceof Uint8Array) {
    return WebAssembly.compile(Uint8Array.from(source)).catch((error) => {
      throw unavailable("the bytes given as wasm", error);
    });
  }
  if (typeof source !== "string" && !(source instanceof URL)) return source;
  const address = String(source);
  const module = compiled.get(address) ?? compileFrom(address);
  compiled.set(address, module);
  return module;
}
