import { IN_NODE, messageOf } from "../common.ts";
import { TicklineError } from "../types.ts";
import { type Channel, type ChannelHandlers, CLOSE_PATIENCE_MS } from "./channel.ts";

const CONNECTING = 0;
const OPEN = 1;
/** Node's codes for a certificate that it refused. */
const CERTIFICATE_ERROR = /CERT|LEAF_SIGNATURE|INVALID_CA|INVALID_PURPOSE|HOSTNAME_MISMATCH/;

export type SocketClass = new (url: string) => WebSocket & { terminate?(): void };

export async function loadSocketClass(): Promise<SocketClass> {
  if (!IN_NODE) return WebSocket;
  try {
    // Not an import, which a page's bundler would try to resolve.
    const { createRequire } = await import("node:module");
    return createRequire(import.meta.url)("ws") as SocketClass;
  } catch {
    if (typeof WebSocket === "function") return WebSocket;
    throw new TicklineError("unsupported", "this Node has no WebSocket; run `npm install ws`");
  }
}

export class WebSocketChannel implements Channel {
  private socket: InstanceType<SocketClass> | null = null;

  constructor(
    Class: SocketClass,
    url: string,
    private handlers: ChannelHandlers | null,
  ) {
    try {
      this.socket = new Class(url);
    } catch (error) {
      queueMicrotask(() => this.handlers?.end(messageOf(error)));
      return;
    }
    // Node says why a connection failed; browsers don't.
    let failure = "";
    this.socket.binaryType = "arraybuffer";
    this.socket.onmessage = ({ data }) => this.handlers?.packet(new Uint8Array(typeof data === "string" ? [] : data));
    this.socket.onerror = (event) => {
      const { message = "", error } = event as ErrorEvent;
      failure = message;
      if (!CERTIFICATE_ERROR.test(error?.code ?? "")) return;
      const advice = "for a private authority, name its file in NODE_EXTRA_CA_CERTS";
      this.handlers?.end(`the certificate of ${url} was refused: ${message}; ${advice}`, true);
    };
    this.socket.onclose = ({ reason }) => this.handlers?.end(reason || failure || `no answer from ${url}`);
  }

  send(packet: Uint8Array): void {
    if (this.socket?.readyState === OPEN) this.socket.send(packet.slice());
  }

  close(): void {
    const { socket } = this;
    this.handlers = this.socket = null;
    if (!socket) return;
    if (socket.terminate) setTimeout(() => socket.terminate?.(), CLOSE_PATIENCE_MS).unref();
    if (IN_NODE || socket.readyState !== CONNECTING) {
      socket.close();
      return;
    }
    // Browsers log a warning for a socket that is closed before it has opened, as the loser of a race often is.
    socket.onopen = () => socket.close();
    setTimeout(() => socket.close(), CLOSE_PATIENCE_MS);
  }
}
