"""Stores many requests in one write, and answers each only when that write is durable."""

import asyncio
import re
from collections.abc import Callable

import structlog

from footfall_analyzer.store import StoreUnavailable
from footfall_collector.serve.refusals import Refusal

MAX_BATCH_BYTES = 32 << 20
MAX_WAIT_SECONDS = 25

log = structlog.get_logger()


class Batcher[T]:
    """One write runs at a time, and the next takes all that arrived meanwhile. So a lone request never waits."""

    def __init__(self, write: Callable[[list[T]], None]) -> None:
        self._write = write
        self._waiting: dict[asyncio.Future[bool], tuple[T, int]] = {}
        self._writer: asyncio.Task[None] | None = None

    async def store(self, item: T, size: int) -> None:
        """Raises a Refusal that senders retry, whatever went wrong: the input was checked before."""
        stored: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting[stored] = item, size
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_waiting())
        try:
            async with asyncio.timeout(MAX_WAIT_SECONDS):
                if not await stored:
                    raise Refusal(503, "the store is failing")
        except TimeoutError:
            raise Refusal(503, "the store is too slow") from None
        finally:
            self._waiting.pop(stored, None)

    async def _write_waiting(self) -> None:
        while self._waiting:
            batch, room = [], MAX_BATCH_BYTES
            for stored, (item, size) in list(self._waiting.items()):
                batch.append((stored, item))
                del self._waiting[stored]
                if (room := room - size) <= 0:
                    break
            await self._write_batch(batch)

    async def _write_batch(self, batch: list[tuple[asyncio.Future[bool], T]]) -> None:
        succeeded = True
        try:
            await asyncio.to_thread(self._write, [item for _, item in batch])
        except Exception as error:
            succeeded = False
            if len(batch) > 1 and not isinstance(error, StoreUnavailable):
                # The fault may lie with one request, which must not fail the others.
                for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
                    if waiting := [(stored, item) for stored, item in half if not stored.done()]:
                        await self._write_batch(waiting)
                return
            log.error("a write failed", requests=len(batch), error=_without_input(error))
        for stored, _ in batch:
            if not stored.done():
                stored.set_result(succeeded)


def _without_input(error: Exception) -> str:
    """A message can quote raw input, unless it is about the store's own state. The engine's code name never does."""
    if isinstance(error, StoreUnavailable):
        return str(error)
    return " ".join([type(error).__name__, *re.findall(r"\([A-Z_]+\)$", str(error))])
