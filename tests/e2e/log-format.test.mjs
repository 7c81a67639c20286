import assert from "node:assert/strict";
import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { reportOf } from "./support/logs.mjs";

const golden = (name) => fileURLToPath(new URL(`../golden/${name}`, import.meta.url));

for (const [name, ticks, checksum, vouchedTo] of [
  ["relay-1.tlog", 724, "4e214b871a543929", 660],
  ["p2p-1.tlog", 200, "7c8b5616aeac852a", 0],
]) {
  test(`${name} still verifies and replays`, async () => {
    const verdict = await reportOf(["log", "verify", golden(name)]);
    assert.deepEqual([verdict.status, verdict.signed_to, verdict.ended], [0, ticks, true]);
    assert.deepEqual(
      verdict.players.map((player) => player.vouched_to),
      [vouchedTo, vouchedTo],
    );
    const played = await reportOf(["replay", golden(name)]);
    assert.deepEqual([played.status, played.ticks, played.final_checksum], [0, ticks, checksum]);
  });
}

// The rest follows docs/log-format.md, and shares no code with the engine.

function readerOf(bytes) {
  const reader = {
    at: 0,
    take(count) {
      reader.at += count;
      return bytes.subarray(reader.at - count, reader.at);
    },
    varint() {
      const [byte] = reader.take(1);
      return byte < 128 ? byte : byte - 128 + 128 * reader.varint();
    },
    sized: () => reader.take(reader.varint()),
  };
  return reader;
}

function signed(key, signature, label, ...parts) {
  const publicKey = createPublicKey({
    format: "jwk",
    key: { kty: "OKP", crv: "Ed25519", x: key.toString("base64url") },
  });
  return verify(null, Buffer.concat([Buffer.from(label.padEnd(16, "\0")), ...parts]), publicKey, signature);
}

function word(value) {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}

function seedOf(header) {
  for (const skip of [header.varint, header.sized, header.sized, () => header.take(8)]) skip();
  for (let field = 0; field < 3; field++) header.sized();
  return header.take(8);
}

function readJoins(tick, keys) {
  for (let events = tick.varint(); events > 0; events--) {
    const seat = tick.varint();
    if (tick.varint() === 0) keys.set(seat, tick.take(32));
  }
}

test("the chain and every signature are as the format's description says", () => {
  const bytes = readFileSync(golden("relay-1.tlog"));
  const log = readerOf(bytes);
  assert.equal(log.take(8).toString(), "TICKLOG\x01");
  const header = log.sized();
  log.take(4);
  const [seed, serverKey] = [seedOf(readerOf(header.subarray(1))), header.subarray(-32)];
  const [digests, keys] = [new Map(), new Map()];
  let [blockStart, vouches] = [0, 0];
  while (log.at < bytes.length) {
    const offset = log.at;
    const record = readerOf(log.sized());
    log.take(4);
    const [type] = record.take(1);
    if (type === 130) readJoins(record, keys);
    if (type === 3) {
      const [words, digest] = [record.take(16), record.take(32)];
      assert.deepEqual(createHash("sha256").update(bytes.subarray(blockStart, offset)).digest(), digest);
      assert.ok(signed(serverKey, record.take(64), "tickline head", digest, words, seed));
      digests.set(offset, digest);
      blockStart = offset;
    } else if (type === 7) {
      const [seat, from, head] = [record.varint(), record.varint(), record.varint()];
      assert.ok(signed(keys.get(seat), record.take(64), "tickline vouch", digests.get(head), word(from), word(seat)));
      vouches++;
    }
  }
  assert.ok(digests.size > 12 && vouches >= 4, `${digests.size} heads, ${vouches} vouches`);
});
