"""A load generator that takes little from the server that it shares the machine with."""

import asyncio
import re
import time
from collections.abc import Iterable, Iterator

import uvloop


def request(path: str, body: bytes, content_type: str, *headers: str) -> bytes:
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", f"Content-Type: {content_type}", *headers]
    return "\r\n".join([*lines, f"Content-Length: {len(body)}", "", ""]).encode() + body


def send_all(port: int, requests: Iterable[bytes], connections: int) -> float:
    """The seconds until the last is acknowledged. Each connection waits for its answer before it sends again."""

    async def send() -> None:
        unsent = iter(requests)
        await asyncio.gather(*(_send_from(unsent, port) for _ in range(connections)))

    started = time.perf_counter()
    uvloop.run(send())
    return time.perf_counter() - started


async def _send_from(unsent: Iterator[bytes], port: int) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for each in unsent:
        writer.write(each)
        head = await reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"content-length: (\d+)", head)
        body = await reader.readexactly(int(length[1])) if length else b""
        if not head.startswith(b"HTTP/1.1 2"):
            raise RuntimeError(f"refused: {head + body!r}")
    writer.close()
