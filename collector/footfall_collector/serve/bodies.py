"""Reads requests' bodies, within limits on each one and on all together."""

import asyncio
import gzip
import io
import zlib
from collections.abc import Callable
from compression import zstd
from contextlib import suppress
from typing import Self

from starlette.requests import ClientDisconnect, Request

from footfall_collector.intake import Malformed
from footfall_collector.serve.refusals import Refusal

MAX_HELD_BYTES = 128 << 20
MAX_UPLOAD_SECONDS = 120
MAX_DISCARD_SECONDS = 5

# What a waiting request holds apart from its body.
_OVERHEAD_BYTES = 16 << 10
# A smaller body is decoded in less time than it takes to hand it to a thread.
_INLINE_BYTES = 16 << 10
_DECOMPRESSORS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {"gzip": gzip.open, "zstd": zstd.open}


class Budget:
    """The memory for requests that are not answered yet. It is what tells senders to slow down."""

    def __init__(self) -> None:
        self.held = 0
        self.decoders = asyncio.Semaphore(2)


class Allowance:
    """One request's share of the budget."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.held = 0
        self._finished = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._budget.held -= self.held

    async def read(self, request: Request, limit: int) -> bytes:
        """The body as it was sent."""
        if int(request.headers.get("content-length", 0)) > limit:
            raise _too_large(limit)
        self._take(_OVERHEAD_BYTES)
        body = io.BytesIO()
        try:
            async with asyncio.timeout(MAX_UPLOAD_SECONDS):
                while not self._finished:
                    piece = await self._piece(request)
                    self._take(body.write(piece))
                    if body.tell() > limit:
                        raise _too_large(limit)
        except TimeoutError:
            raise Refusal(408, "the body took too long to arrive") from None
        return body.getvalue()

    async def decode[T](self, request: Request, limit: int, decoder: Callable[[bytes], T]) -> T:
        """What `decoder` makes of the body, once that is decompressed."""
        encoding = request.headers.get("content-encoding", "").lower() or "identity"
        if encoding != "identity" and encoding not in _DECOMPRESSORS:
            raise Refusal(415, "unknown Content-Encoding", "use gzip, zstd or none")
        body = await self.read(request, limit)
        try:
            if encoding == "identity" and len(body) <= _INLINE_BYTES:
                return decoder(body)
            async with self._budget.decoders:
                if encoding != "identity":
                    sent = len(body)
                    body = await asyncio.to_thread(_decompressed, body, encoding, limit)
                    self._take(len(body) - sent)
                return await asyncio.to_thread(decoder, body)
        except Malformed as error:
            raise Refusal(400, "malformed body", str(error)) from None

    async def discard(self, request: Request) -> None:
        """Read the rest of a refused body. A sender that is cut off in mid-send never sees why, and tries again."""
        if self.held or "expect" not in request.headers:
            with suppress(TimeoutError):
                async with asyncio.timeout(MAX_DISCARD_SECONDS):
                    while not self._finished:
                        await self._piece(request)

    async def _piece(self, request: Request) -> bytes:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        self._finished = not message.get("more_body")
        piece: bytes = message.get("body", b"")
        return piece

    def _take(self, size: int) -> None:
        if self._budget.held + size > MAX_HELD_BYTES:
            raise Refusal(503, "the collector is busy")
        self._budget.held += size
        self.held += size


def _decompressed(body: bytes, encoding: str, limit: int) -> bytes:
    try:
        with _DECOMPRESSORS[encoding](io.BytesIO(body)) as file:
            plain = file.read(limit + 1)
    except OSError, EOFError, zlib.error, zstd.ZstdError:
        raise Malformed(f"it is not valid {encoding}") from None
    if len(plain) > limit:
        raise _too_large(limit)
    return plain


def _too_large(limit: int) -> Refusal:
    return Refusal(413, "body too large", f"the limit is {limit:,} bytes, after decompression")
