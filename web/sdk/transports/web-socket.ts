import { IN_NODE, messageOf } from "./common.ts";
import { TicklineError } from "./types.ts";

const OPEN = 1;
/** A server that has hung never answers a close, and must not keep a Node process alive. */
const CLOSE_PATIENCE_MS = 1000;

export type SocketClass = new (url: string) => WebSocket & { terminate?(): void };

export interface SocketHandlers {
  open(): void;
  packet(bytes: Uint8Array): void;
  close(reason: string): void;
}

export async function loadSocketClass(): Promise<SocketClass> {
  if (!IN_NODE) return WebSocket;
  try {
    return (await import("ws")).default as unknown as SocketClass;
  } catch {
    if (typeof WebSocket === "function") return WebSocket;
    throw new TicklineError("unsupported", "this Node has no WebSocket; run `npm install ws`");
  }
}

/** One connection. Its methods never throw or call a handler, and after `close` no handler is called. */
export class Socket {
  private socket: InstanceType<SocketClass> | null = null;

  constructor(
    Class: SocketClass,
    url: string,
    private handlers: SocketHandlers | null,
  ) {
    try {
      this.socket = new Class(url);
    } catch (error) {
      queueMicrotask(() => this.handlers?.close(messageOf(error)));
      return;
    }
    // Node says why a connection failed; browsers don't.
    let failure = "";
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => this.handlers?.open();
    this.socket.onmessage = ({ data }) => this.handlers?.packet(new Uint8Array(typeof data === "string" ? [] : data));
    this.socket.onerror = (event) => {
      failure = (event as ErrorEvent).message ?? "";
    };
    this.socket.onclose = ({ reason }) => this.handlers?.close(reason || failure || `no answer from ${url}`);
  }

  /** Copies the packet. */
  send(packet: Uint8Array): void {
    if (this.socket?.readyState === OPEN) this.socket.send(packet.slice());
  }

  close(): void {
    const { socket } = this;
    this.handlers = this.socket = null;
    socket?.close();
    if (socket?.terminate) setTimeout(() => socket.terminate?.(), CLOSE_PATIENCE_MS).unref();
  }
}
