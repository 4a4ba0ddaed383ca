"""Gathers events into large writes. A stream is saved as finished only after all that came from it."""

import threading
from collections.abc import Collection
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass, field

import pyarrow as pa

from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.reading import Reading
from footfall_analyzer.logs.selection import Selection
from footfall_analyzer.logs.storing import store_events, store_losses, store_measurements
from footfall_analyzer.logs.streams import save_streams
from footfall_analyzer.store import Store, StoreError

WRITE_BYTES = 24 << 20


@dataclass(slots=True)
class Writer:
    store: Store
    log: Log
    selection: Selection
    safe: Collection[str]
    background: Executor
    _events: list[pa.Table] = field(default_factory=list)
    _finished: list[Reading] = field(default_factory=list)
    _writing: Future[None] | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def add(self, events: pa.Table, finished: list[Reading]) -> None:
        """From any thread. It waits while one write is under way and the next is full."""
        with self._lock:
            self._events.append(events)
            self._finished += finished
            if sum(table.nbytes for table in self._events) >= WRITE_BYTES:
                self._wait()
                self._writing = self.background.submit(self._write, self._events, self._finished)
                self._events, self._finished = [], []

    def finish(self) -> None:
        """Stores the rest, beside the write that is under way."""
        self._store(self._events)
        self._wait()
        self._save(self._finished)

    def _wait(self) -> None:
        """A write that failed raises here every time, so that no stream is saved after it."""
        if self._writing:
            self._writing.result()

    def _write(self, events: list[pa.Table], finished: list[Reading]) -> None:
        self._store(events)
        self._save(finished)
        # The engine would keep the memory of each large write and merge for a long while.
        with suppress(StoreError):  # Not every build of it has this allocator.
            self.store.local.execute("SYSTEM JEMALLOC PURGE")

    def _store(self, events: list[pa.Table]) -> None:
        if events:
            store_events(self.store, self.log, pa.concat_tables(events), "log", self.safe)

    def _save(self, finished: list[Reading]) -> None:
        tallies = [(reading.source, reading.total) for reading in finished]
        store_losses(self.store, self.log, tallies, "log")
        store_measurements(self.store, self.log, tallies, "log", self.selection)
        save_streams(self.store, [reading.stream for reading in finished])
