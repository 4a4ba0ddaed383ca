"""Stores many requests in one write, and answers each only when that write is durable."""

import asyncio
import re
from collections.abc import Callable

import structlog

from footfall_analyzer.store import StoreUnavailable
from footfall_collector.serve.refusals import Refusal

MAX_BATCH_BYTES = 16 << 20
MAX_WAIT_SECONDS = 25

# The engine reads a batch on one core. With this much waiting, another write beside it is worth its fixed cost.
_PARALLEL_BYTES = 2 << 20
_MAX_WRITERS = 2

log = structlog.get_logger()


class Batcher[T]:
    """A write takes all that arrived during the one before. So a lone request never waits for company."""

    def __init__(self, write: Callable[[list[T]], None]) -> None:
        self._write = write
        self._waiting: dict[asyncio.Future[bool], tuple[T, int]] = {}
        self._waiting_bytes = 0
        self._writers: set[asyncio.Task[None]] = set()

    async def store(self, item: T, size: int) -> None:
        """Raises a Refusal that senders retry, whatever went wrong: the input was checked before."""
        stored: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting[stored] = item, size
        self._waiting_bytes += size
        self._start_writing()
        try:
            async with asyncio.timeout(MAX_WAIT_SECONDS):
                if not await stored:
                    raise Refusal(503, "the store is failing")
        except TimeoutError:
            raise Refusal(503, "the store is too slow") from None
        finally:
            if stored in self._waiting:
                self._take(stored)

    def _take(self, stored: asyncio.Future[bool]) -> T:
        item, size = self._waiting.pop(stored)
        self._waiting_bytes -= size
        return item

    def _start_writing(self) -> None:
        busy = len(self._writers)
        if not self._waiting or busy == _MAX_WRITERS or (busy and self._waiting_bytes < _PARALLEL_BYTES):
            return
        batch, leaving = [], self._waiting_bytes - MAX_BATCH_BYTES
        for stored in list(self._waiting):
            batch.append((stored, self._take(stored)))
            if self._waiting_bytes <= leaving:
                break
        writer = asyncio.create_task(self._write_batch(batch))
        self._writers.add(writer)
        writer.add_done_callback(self._writers.discard)
        writer.add_done_callback(lambda _: self._start_writing())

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
