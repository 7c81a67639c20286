// A client that speaks the wire protocol by hand, so that it can misbehave in ways that the real ones can't.
import { randomBytes } from "node:crypto";
import * as ed25519 from "@noble/ed25519";
import { sha512 } from "@noble/hashes/sha512";
import WebSocket from "ws";
import { until } from "./programs.mjs";

ed25519.etc.sha512Sync = (...parts) => sha512(Buffer.concat(parts));

export const TYPE = { challenge: 1, hello: 2, welcome: 3, refusal: 4, input: 6, ping: 7 };
const CREATE = 1;

/** The first two texts of a welcome or a refusal. A length takes one byte below 128, and two from there. */
function textsOf(packet) {
  let at = 1;
  return [0, 1].map(() => {
    const length = packet[at] < 128 ? packet[at++] : packet[at++] - 128 + 128 * packet[at++];
    at += length;
    return packet.toString("utf8", at - length, at);
  });
}

function helloFor(challenge, world) {
  const key = randomBytes(32);
  const [version, nonce] = [challenge[1], challenge.subarray(2)];
  const session = [0];
  const anySchema = [0];
  const request = [CREATE, world.length, ...Buffer.from(world), 0, 0, 0];
  const hello = Buffer.from([
    TYPE.hello,
    version,
    ...ed25519.getPublicKey(key),
    ...session,
    ...anySchema,
    ...request,
    0,
  ]);
  return Buffer.concat([hello, ed25519.sign(Buffer.concat([Buffer.from("tickline join"), nonce, hello]), key)]);
}

/** Asks for a new room, and resolves once it has a `room` or a `refusal`. Until closed, it pings as real clients do. */
export async function openRoom(server, { world = "plaza", headers = {}, tls } = {}) {
  const socket = new WebSocket(`${tls ? "wss" : "ws"}://127.0.0.1:${server.port}/v1/connect`, { headers, ...tls });
  const client = { socket };
  let pings;
  socket.on("message", (packet) => {
    const type = packet[0] & 15;
    if (type === TYPE.challenge) socket.send(helloFor(packet, world));
    if (type === TYPE.welcome) {
      client.room = textsOf(packet)[1];
      pings = setInterval(() => socket.send(Buffer.from([TYPE.ping, 1, 0])), 200).unref();
    }
    if (type === TYPE.refusal) {
      const [code, message] = textsOf(packet);
      client.refusal = { code, message };
    }
  });
  socket.on("error", (error) => {
    client.error = error;
  });
  socket.on("close", (code, reason) => {
    clearInterval(pings);
    client.closed = { code, reason: String(reason) };
  });
  await until(() => client.room || client.closed, "an answer to the hello");
  return client;
}
