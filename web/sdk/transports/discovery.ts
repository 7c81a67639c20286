import { hexToBytes } from "@noble/hashes/utils";
import { isFields, messageOf } from "../common.ts";
import type { Channel } from "./channel.ts";

const MAX_HASHES = 16;

/** Where a server takes WebTransport. */
export interface Offer {
  url: string;
  /** SHA-256 of each certificate to accept. With none, the browser verifies the chain and the name. */
  hashes: Uint8Array[];
}

export interface DiscoveryHandlers {
  answer(offer: Offer | null): void;
  end(reason: string): void;
}

const isHash = (text: unknown): text is string => typeof text === "string" && /^[0-9a-f]{64}$/i.test(text);

function hostInUrl(host: string, pinned: boolean): string {
  // Chromium tries only ::1 for this name, where a server does not listen by default. A pin needs no name.
  if (pinned && /(^|\.)localhost$/.test(host)) return "127.0.0.1";
  return host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
}

function offerOf(answer: unknown, server: URL): Offer | null {
  if (!isFields(answer) || !isFields(answer.quic)) return null;
  const { host = server.hostname, port, certificate_hashes: hashes } = answer.quic;
  if (typeof host !== "string" || !/^[\w.:[\]-]+$/.test(host) || !Number.isInteger(port)) return null;
  if (!Array.isArray(hashes) || hashes.length > MAX_HASHES || !hashes.every(isHash)) return null;
  return { url: `https://${hostInUrl(host, hashes.length > 0)}:${port}/v1/connect`, hashes: hashes.map(hexToBytes) };
}

async function ask(server: string, signal: AbortSignal): Promise<Offer | null> {
  const response = await fetch(`${server}/v1/transports`, { cache: "no-store", signal });
  if (!response.ok && response.status !== 404) throw new Error(`the server answered ${response.status}`);
  return offerOf(await response.json().catch(() => null), new URL(server));
}

/** Asks a server what it offers besides WebSocket. */
export function discover(server: string, handlers: DiscoveryHandlers): Channel {
  const asking = new AbortController();
  const { signal } = asking;
  ask(server, signal).then(
    (offer) => signal.aborted || handlers.answer(offer),
    (error) => signal.aborted || handlers.end(`${server}/v1/transports: ${messageOf(error)}`),
  );
  return { close: () => asking.abort() };
}
