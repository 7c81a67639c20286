import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { startProgram } from "./support/programs.mjs";
import { healthOf, serverFor } from "./support/server.mjs";

const SCRIPT = fileURLToPath(new URL("websocket_client.py", import.meta.url));

const CHECKS = {
  challenge: "each connection gets a challenge of its own",
  fragments: "a hello may come in fragments, with pings between them",
  pings: "pings are answered",
  close: "the closing handshake is answered",
  oversized_frame: "an oversized frame is refused",
  oversized_fragments: "so is an oversized message in fragments",
  text: "a text frame is refused",
  garbage: "garbage is refused with a reason",
  other_version: "another protocol version is refused with a message that says so",
  forged_signature: "a forged signature is refused",
  replayed_hello: "so is a hello that was signed for another connection",
  silence: "silence ends at the handshake timeout",
};

for (const [check, title] of Object.entries(CHECKS)) {
  test(title, async (t) => {
    const server = await serverFor(t, { args: check === "silence" ? ["--handshake-timeout", "2s"] : [] });
    const url = `ws://127.0.0.1:${server.port}/v1/connect`;
    // Debian's own Python is the one that sees python3-websockets.
    const client = startProgram("/usr/bin/python3", ["-B", SCRIPT, url, check]);
    const { status, stderr } = await client.ended();
    assert.equal(status, 0, stderr);
    assert.equal((await healthOf(server)).status, "ok");
  });
}
