// JetStream as a relay: one file-backed stream for each room, one subject for each player, eight bytes for each input.
import { connect, consumerOpts, StorageType } from "nats";
import { HOST } from "../common/processes.mjs";

export const open = (port) => connect({ servers: `${HOST}:${port}`, reconnect: false });
export const subject = (room, player) => `r${room}.${player}`;

export async function createStream(connection, room) {
  const manager = await connection.jetstreamManager();
  await manager.streams.add({ name: `r${room}`, subjects: [subject(room, "*")], storage: StorageType.File });
}

export function encodeInput(tick, player) {
  const bytes = Buffer.alloc(8);
  bytes.writeUInt32LE(tick, 0);
  bytes.writeUInt32LE(Math.imul(tick + 1, 2654435761 + player) >>> 0, 4);
  return bytes;
}

/** Reads a room from its first input on, with an ordered push consumer, which sends no acks. Throws on a gap. */
export function follow(connection, room, onInput) {
  let last = 0;
  const options = consumerOpts().orderedConsumer().deliverAll().bindStream(`r${room}`);
  options.callback((error, message) => {
    if (error) throw error;
    if (message.seq !== ++last) throw new Error(`expected input ${last}, got ${message.seq}`);
    onInput(last);
  });
  return connection.jetstream().subscribe(subject(room, "*"), options);
}
