/** Something under way. Its methods never throw or call a handler, and after `close` no handler is called. */
export interface Channel {
  /** Copies the packet. */
  send?(packet: Uint8Array, reliable: boolean): void;
  close(): void;
}

export interface ChannelHandlers {
  packet(bytes: Uint8Array): void;
  /** Browsers never say that a certificate was the cause; Node does. */
  end(reason: string, badCertificate?: boolean): void;
}

/** How long a closing connection may take over its last packets. A server that has hung never answers. */
export const CLOSE_PATIENCE_MS = 1000;
