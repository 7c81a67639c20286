"""Checks a server's WebSocket endpoint with a client that shares no code with it.

Usage: websocket_client.py ws://127.0.0.1:PORT/v1/connect CHECK
"""

import asyncio
import sys

import websockets
from join_protocol import CHALLENGE, HELLO, MAX_PACKET_BYTES, REFUSAL, SNAPSHOT, VERSION, WELCOME
from join_protocol import expect_packet, hello_for


async def expect_close(socket, code):
    await socket.wait_closed()
    assert socket.close_code == code, (socket.close_code, socket.close_reason)


async def expect_refusal(socket, code, words):
    packet = await expect_packet(socket, REFUSAL)
    assert packet[2 : 2 + packet[1]] == code.encode() and words.encode() in packet, packet
    await expect_close(socket, 1008)
    assert socket.close_reason == code, socket.close_reason


async def check_challenge(socket, challenge):
    assert challenge[1] == VERSION and len(challenge) == 34, challenge
    async with websockets.connect(sys.argv[1]) as other:
        assert await other.recv() != challenge


async def check_fragments(socket, challenge):
    hello = hello_for(challenge)

    async def pieces():
        for start in range(0, len(hello), 7):
            yield hello[start : start + 7]
            await (await socket.ping())

    await socket.send(pieces())
    await expect_packet(socket, WELCOME)
    await expect_packet(socket, SNAPSHOT)


async def check_pings(socket, challenge):
    await (await socket.ping(b"before the hello"))
    await socket.send(hello_for(challenge))
    for payload in (b"", b"x", bytes(125)):
        await (await socket.ping(payload))


async def check_close(socket, challenge):
    await socket.send(hello_for(challenge))
    await expect_packet(socket, WELCOME)
    await socket.close(1000, "bye")
    await expect_close(socket, 1000)


async def check_oversized_frame(socket, _):
    await socket.send(bytes(MAX_PACKET_BYTES + 1))
    await expect_close(socket, 1009)


async def check_oversized_fragments(socket, _):
    try:
        await socket.send([bytes(MAX_PACKET_BYTES // 2)] * 3)
    except (websockets.ConnectionClosed, websockets.InvalidState):
        pass  # The close may come before the last fragment has left.
    await expect_close(socket, 1009)


async def check_text(socket, _):
    await socket.send("hello")
    await expect_close(socket, 1003)


async def check_garbage(socket, _):
    await socket.send(b"\xff" * MAX_PACKET_BYTES)
    await expect_refusal(socket, "bad_packet", "not a hello")


async def check_other_version(socket, _):
    await socket.send(bytes([HELLO, 99]) + b"whatever that version sends")
    await expect_refusal(socket, "version_mismatch", "protocol version 99")


async def check_forged_signature(socket, challenge):
    await socket.send(hello_for(challenge)[:-64] + hello_for(challenge)[-64:])
    await expect_refusal(socket, "bad_signature", "not signed")


async def check_replayed_hello(socket, _):
    async with websockets.connect(sys.argv[1]) as other:
        await socket.send(hello_for(await other.recv()))
    await expect_refusal(socket, "bad_signature", "not signed")


async def check_silence(socket, _):
    await expect_refusal(socket, "timeout", "did not say hello")


async def main(url, name):
    async with websockets.connect(url, max_queue=None) as socket:
        await globals()["check_" + name](socket, await expect_packet(socket, CHALLENGE))


if __name__ == "__main__":
    asyncio.run(asyncio.wait_for(main(*sys.argv[1:]), 50))
