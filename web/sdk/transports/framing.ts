// On a stream, each packet is its length as a QUIC varint, and then its bytes.

/** The same limit as the native client's. */
const MAX_PACKET_BYTES = 1 << 20;

export function frame(packet: Uint8Array): Uint8Array {
  const size = packet.length;
  const header = size < 0x40 ? [size] : [0x80 | (size >> 24), size >> 16, size >> 8, size];
  const framed = new Uint8Array(header.length + size);
  framed.set(header);
  framed.set(packet, header.length);
  return framed;
}

export class Unframer {
  private rest: Uint8Array = new Uint8Array();

  /** The packets that this chunk completes, without the empty ones. Throws if one is too large. */
  *read(chunk: Uint8Array): Generator<Uint8Array> {
    let bytes = chunk;
    if (this.rest.length > 0) {
      bytes = new Uint8Array(this.rest.length + chunk.length);
      bytes.set(this.rest);
      bytes.set(chunk, this.rest.length);
    }
    while (bytes.length > 0) {
      const start = 1 << (bytes[0] >> 6);
      if (bytes.length < start) break;
      const size = bytes.subarray(1, start).reduce((sum, byte) => sum * 256 + byte, bytes[0] & 0x3f);
      if (size > MAX_PACKET_BYTES) throw new Error(`the server sent a packet of ${size} bytes`);
      if (bytes.length < start + size) break;
      if (size > 0) yield bytes.subarray(start, start + size);
      bytes = bytes.subarray(start + size);
    }
    this.rest = bytes;
  }
}
