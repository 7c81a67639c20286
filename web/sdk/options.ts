import { TRANSPORTS } from "./abi.ts";
import { type Fields, IN_NODE, isFields, listOf, show, toUtf8 } from "./common.ts";
import { type ConnectOptions, type NetworkConditions, TicklineError, type Transport } from "./types.ts";

const MAX_ID_BYTES = 64;
const DEFAULT_PORT = "7777";

export type WasmSource = NonNullable<ConnectOptions["wasm"]>;

export interface Predictor {
  table: string;
  step(avatar: Fields, input: Fields, seconds: number): void;
}

/** The options that both models have, checked and with their defaults. */
export interface LinkSettings {
  /** The HTTP address with its path prefix, and no slash at the end. */
  server: string;
  /** It is the page's origin, and may yet lack a prefix. */
  serverIsDefault: boolean;
  transport: Transport | "auto";
  wasm: WasmSource;
  secretKey: Uint8Array | null;
  network: Required<NetworkConditions>;
}

export interface Settings extends LinkSettings {
  world: string;
  room: string;
  /** 0 stands for the world's own value. */
  create: { capacity: number; tickRate: number } | null;
  predict: Predictor | null;
}

export function refuse(message: string): never {
  throw new TicklineError("bad_option", message);
}

export function fieldsOf(value: unknown, what: string, known: string[]): Fields {
  if (!isFields(value)) refuse(`${what} must be an object with any of ${listOf(known)}, not ${show(value)}`);
  const unknown = Object.keys(value).find((name) => !known.includes(name));
  if (unknown !== undefined) refuse(`${show(unknown)} is not known in ${what}; known are ${listOf(known)}`);
  return value;
}

export function numberOf(value: unknown, name: string, min: number, max: number, whole = false): number {
  if (value === undefined) return 0;
  if (typeof value === "number" && value >= min && value <= max && (!whole || Number.isInteger(value))) return value;
  refuse(`${name} must be a ${whole ? "whole " : ""}number from ${min} to ${max}, not ${show(value)}`);
}

function idOf(value: unknown, name: string): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "string" && toUtf8(value).length <= MAX_ID_BYTES) return value;
  refuse(`${name} must be a string of at most ${MAX_ID_BYTES} bytes, not ${show(value)}`);
}

function parseUrl(text: string): URL | null {
  const base = globalThis.location?.href;
  try {
    if (text.includes("://") || /^[./]/.test(text)) return new URL(text, base);
    const bare = new URL(`${base?.startsWith("https:") ? "https" : "http"}://${text}`);
    if (!/^[^/]*:\d+(\/|$)/.test(text)) bare.port = DEFAULT_PORT;
    return bare;
  } catch {
    return null;
  }
}

function serverOf(address: unknown): string {
  if (address === undefined && IN_NODE) refuse('url is needed outside a page, such as "http://127.0.0.1:7777"');
  const text = address instanceof URL ? address.href : (address ?? location.origin);
  const url = typeof text === "string" ? parseUrl(text) : null;
  if (!url || !/^(http|ws)s?:$/.test(url.protocol)) {
    refuse(`url must be a server's address, such as "http://127.0.0.1:7777", not ${show(text)}`);
  }
  const prefix = url.pathname.replace(/(\/v1\/connect)?\/*$/, "");
  return `${url.protocol.replace("ws", "http")}//${url.host}${prefix}`;
}

function transportOf(transport: unknown = "auto"): Settings["transport"] {
  const known = ["auto", ...TRANSPORTS] as const;
  return (
    known.find((name) => name === transport) ??
    refuse(`transport must be one of ${listOf(known)}, not ${show(transport)}`)
  );
}

function createOf(create: unknown): Settings["create"] {
  if (create === undefined || create === false) return null;
  const { capacity, tickRate } = fieldsOf(create === true ? {} : create, "create", ["capacity", "tickRate"]);
  return {
    capacity: numberOf(capacity, "create.capacity", 1, 4096, true),
    tickRate: numberOf(tickRate, "create.tickRate", 1, 240, true),
  };
}

export function wasmOf(wasm: unknown): WasmSource {
  const isAddress = typeof wasm === "string" || wasm instanceof URL;
  if (isAddress || wasm instanceof Uint8Array || wasm instanceof WebAssembly.Module) return wasm;
  refuse(`wasm must be a URL, a Uint8Array or a WebAssembly.Module, not ${show(wasm)}`);
}

function predictOf(predict: unknown): Predictor | null {
  if (predict === undefined) return null;
  if (isFields(predict) && typeof predict.table === "string" && predict.table && typeof predict.step === "function") {
    return predict as unknown as Predictor;
  }
  refuse("predict must be { table, step(avatar, input, seconds) }, with a table's name and a function");
}

function secretKeyOf(key: unknown): Uint8Array | null {
  if (key === undefined) return null;
  if (key instanceof Uint8Array && key.length === 32) return Uint8Array.from(key);
  refuse("secretKey must be a Uint8Array of 32 bytes");
}

export function checkConditions(conditions: unknown): Required<NetworkConditions> {
  const { lagMs, jitterMs, loss } = fieldsOf(conditions, "the network conditions", ["lagMs", "jitterMs", "loss"]);
  return {
    lagMs: numberOf(lagMs, "lagMs", 0, 4000),
    jitterMs: numberOf(jitterMs, "jitterMs", 0, 1000),
    loss: numberOf(loss, "loss", 0, 1),
  };
}

export const LINK_OPTIONS = ["url", "wasm", "secretKey", "network", "transport"];

export function checkLinkOptions(given: Fields, usualWasm: () => URL): LinkSettings {
  return {
    server: serverOf(given.url),
    serverIsDefault: given.url === undefined || given.url === null,
    transport: transportOf(given.transport),
    wasm: given.wasm === undefined ? usualWasm() : wasmOf(given.wasm),
    secretKey: secretKeyOf(given.secretKey),
    network: checkConditions(given.network ?? {}),
  };
}

export function checkOptions(options: unknown): Settings {
  const known = ["url", "world", "room", "create", "wasm", "predict", "secretKey", "network", "transport"];
  const given = fieldsOf(options, "the options", known);
  const settings = {
    ...checkLinkOptions(given, () => new URL("tickline.wasm", import.meta.url)),
    world: idOf(given.world, "world"),
    room: idOf(given.room, "room"),
    create: createOf(given.create),
    predict: predictOf(given.predict),
  };
  if (settings.room && settings.create) refuse("give either room or create, not both");
  return settings;
}
