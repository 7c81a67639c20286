import { messageOf } from "../common.ts";
import { type Channel, type ChannelHandlers, CLOSE_PATIENCE_MS } from "./channel.ts";
import type { Offer } from "./discovery.ts";
import { frame, Unframer } from "./framing.ts";

/** Inputs repeat, and a snapshot replaces the last, so an old datagram is of no use. */
const OUTGOING = { datagrams: 16, ageMs: 100 };
/** A slow frame must not cost snapshots: a quarter of a second's, at four datagrams a tick. */
const INCOMING = { datagrams: 64, ageMs: 500 };

type Datagrams = WebTransportDatagramDuplexStream & { createWritable?(): WritableStream };

const ignore = () => {};

/** The standard has renamed the two counts, and browsers have either name. */
function keepQueuesShort(datagrams: Datagrams): void {
  for (const [side, limit] of Object.entries({ incoming: INCOMING, outgoing: OUTGOING })) {
    const renamed = `${side}MaxBufferedDatagrams`;
    Reflect.set(datagrams, renamed in datagrams ? renamed : `${side}HighWaterMark`, limit.datagrams);
    Reflect.set(datagrams, `${side}MaxAge`, limit.ageMs);
  }
}

/** A session with one stream, which is the reliable lane, and datagrams. */
export class WebTransportChannel implements Channel {
  private session: WebTransport | null = null;
  private stream: WritableStreamDefaultWriter<Uint8Array> | null = null;
  private datagrams: WritableStreamDefaultWriter<Uint8Array> | null = null;
  private heard = false;

  constructor(
    offer: Offer,
    private handlers: ChannelHandlers | null,
  ) {
    this.run(offer).then(
      () => this.handlers?.end("the server closed the session"),
      (error) => this.handlers?.end(`WebTransport to ${offer.url}: ${messageOf(error)}`),
    );
  }

  send(packet: Uint8Array, reliable: boolean): void {
    if (reliable) this.stream?.write(frame(packet)).catch(ignore);
    else if ((this.datagrams?.desiredSize ?? 0) > 0) this.datagrams?.write(packet.slice()).catch(ignore);
  }

  close(): void {
    const { session, stream } = this;
    this.handlers = this.session = this.stream = this.datagrams = null;
    const end = () => {
      try {
        session?.close();
      } catch {
        // Some browsers throw when it has not opened.
      }
    };
    if (!stream || !this.heard) {
      end();
      return;
    }
    // Closing the session would discard what the stream has not delivered, such as a leave.
    stream.close().catch(ignore);
    setTimeout(end, CLOSE_PATIENCE_MS);
  }

  /** Settles when the session is over. */
  private async run({ url, hashes }: Offer): Promise<void> {
    const pins = hashes.map((hash) => ({ algorithm: "sha-256", value: Uint8Array.from(hash) }));
    const session = new WebTransport(url, {
      requireUnreliable: true,
      congestionControl: "low-latency",
      ...(pins.length > 0 && { serverCertificateHashes: pins }),
    });
    this.session = session;
    session.closed.catch(ignore);
    await session.ready;
    const { readable, writable } = await session.createBidirectionalStream();
    if (!this.handlers) return;

    const datagrams: Datagrams = session.datagrams;
    keepQueuesShort(datagrams);
    this.datagrams = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    this.stream = writable.getWriter();
    // The server learns of a stream from its first bytes.
    this.send(new Uint8Array(), true);

    const unframer = new Unframer();
    // Only the stream's end counts, so that the server's last words are read first.
    this.read(datagrams.readable, (datagram) => [datagram]).catch(ignore);
    await this.read(readable, (chunk) => unframer.read(chunk));
  }

  private async read(from: ReadableStream<Uint8Array>, packetsOf: (chunk: Uint8Array) => Iterable<Uint8Array>) {
    const reader = from.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      this.heard = true;
      for (const packet of packetsOf(next.value)) this.handlers?.packet(packet);
    }
  }
}
