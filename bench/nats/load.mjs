// The players, or a late joiner, of NATS as a relay. Inputs are published without acks, which is its cheapest way.
import { setTimeout as sleep } from "node:timers/promises";
import { TICK_HZ } from "../common/measure.mjs";
import { childOptions } from "../common/processes.mjs";
import { createStream, encodeInput, follow, open, subject } from "./stream.mjs";

const { port, rooms, players, storedInputs } = childOptions();

async function play() {
  const bots = [];
  let inputs = 0;
  for (let room = 0; room < rooms; room++) {
    for (let player = 0; player < players; player++) {
      const connection = await open(port);
      if (player === 0) await createStream(connection, room);
      await follow(connection, room, () => inputs++);
      bots.push({ connection, player, to: subject(room, player) });
    }
  }
  const bytes = () => bots.reduce((sum, { connection }) => sum + connection.protocol.transport.socket.bytesRead, 0);
  process.on("message", () => process.send({ inputs, bytes: bytes(), at: performance.now() }));
  process.send("ready");

  const period = 1000 / TICK_HZ;
  for (let [tick, due] = [0, performance.now()]; ; tick++) {
    for (const { connection, to, player } of bots) connection.publish(to, encodeInput(tick, player));
    due = Math.max(due + period, performance.now() - 5 * period);
    await sleep(Math.max(0, due - performance.now()));
  }
}

async function catchUp() {
  const writer = await open(port);
  await createStream(writer, 0);
  for (let n = 0; n < storedInputs; n++) {
    // Waiting for an ack now and then paces the writer.
    const via = n % 1000 === 999 || n === storedInputs - 1 ? writer.jetstream() : writer;
    await via.publish(subject(0, n % players), encodeInput(Math.floor(n / players), n % players));
  }
  await sleep(1000);
  const joiner = await open(port);
  const start = performance.now();
  await new Promise((done, fail) => follow(joiner, 0, (count) => count === storedInputs && done()).catch(fail));
  process.send({ catchup_inputs_s: (1000 * storedInputs) / (performance.now() - start) });
}

await (storedInputs ? catchUp() : play());
