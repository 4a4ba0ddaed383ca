"""Reads files side by side. In each lane, one batch is parsed while the events of the one before are stored."""

import os
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field

import pyarrow as pa

from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.files import WINDOW, Moved
from footfall_analyzer.logs.lines import Lines
from footfall_analyzer.logs.parsing import Parser
from footfall_analyzer.logs.reading import Reading
from footfall_analyzer.logs.selection import Selection
from footfall_analyzer.logs.storing import store_events, store_losses, store_measurements
from footfall_analyzer.logs.streams import save_streams
from footfall_analyzer.store import Store, StoreError

# Together these bound the memory of a run.
MAX_LANES = 3
BATCH_BYTES = 56 << 20
WRITE_BYTES = 24 << 20

type Batch = tuple[Lines, list[Reading]]


@dataclass(slots=True)
class Lanes:
    store: Store
    log: Log
    selection: Selection
    safe: Collection[str]
    advance: Callable[[int], None]
    _stopped: threading.Event = field(default_factory=threading.Event)

    def read(self, readings: Sequence[Reading]) -> None:
        """A file that is rotated before its turn is left unfinished."""
        waiting = deque(sorted(readings, key=lambda reading: -reading.file.size))
        cores = os.process_cpu_count() or 1
        # Small files keep Python busy and not the engine, so lanes would only take turns.
        large = sum(reading.file.size > WINDOW for reading in readings)
        count = max(min(large, cores, MAX_LANES), 1)
        with ThreadPoolExecutor(1, "writer") as writer, ThreadPoolExecutor(count, "lane") as pool:
            try:
                for lane in as_completed(
                    [pool.submit(self._run_lane, waiting, writer, count < cores) for _ in range(count)]
                ):
                    lane.result()
            except BaseException:
                self._stopped.set()
                raise

    def _run_lane(self, waiting: deque[Reading], writer: Executor, reads_ahead: bool) -> None:
        events: list[pa.Table] = []
        finished: list[Reading] = []
        writing: Future[None] | None = None
        with Parser(self.store.local, self.log, self.selection) as parser, ThreadPoolExecutor(1, "reader") as reader:
            batches = self._batches(parser, waiting, reads_ahead)
            for lines, readings in _ahead(batches, reader) if reads_ahead else batches:
                table, outcomes = parser.parse(lines)
                events.append(table)
                for reading, outcome in zip(readings, outcomes, strict=True):
                    reading.count(outcome)
                finished += dict.fromkeys(reading for reading in readings if reading.is_done)
                if sum(table.nbytes for table in events) >= WRITE_BYTES:
                    if writing:
                        writing.result()
                    writing = writer.submit(self._store_and_free, events, finished)
                    events, finished = [], []
        if writing:
            writing.result()
        self._store(events, finished)

    def _batches(self, parser: Parser, waiting: deque[Reading], overlapping: bool) -> Iterator[Batch]:
        """Each with the reading of each of its pieces."""
        lines, readings = parser.new_batch(), []
        for reading in _taken_from(waiting):
            with suppress(Moved):
                for piece in reading.pieces(self.advance):
                    if self._stopped.is_set():
                        return
                    lines.add(piece)
                    readings.append(reading)
                    if lines.memory.size >= BATCH_BYTES or lines.count >= parser.batch_lines:
                        yield lines, readings
                        lines, readings = parser.new_batch(keep_last=overlapping), []
        if readings:
            yield lines, readings

    def _store_and_free(self, events: list[pa.Table], finished: list[Reading]) -> None:
        """The engine would keep the memory of each large write and merge for a long while."""
        self._store(events, finished)
        with suppress(StoreError):  # Not every build of it has this allocator.
            self.store.local.execute("SYSTEM JEMALLOC PURGE")

    def _store(self, events: list[pa.Table], finished: list[Reading]) -> None:
        """A stream is saved as finished only after all that came from it."""
        if events:
            store_events(self.store, self.log, pa.concat_tables(events), "log", self.safe)
        tallies = [(reading.source, reading.total) for reading in finished]
        store_losses(self.store, self.log, tallies, "log")
        store_measurements(self.store, self.log, tallies, "log", self.selection)
        save_streams(self.store, [reading.stream for reading in finished])


def _ahead(batches: Iterator[Batch], reader: Executor) -> Iterator[Batch]:
    """Reads each batch while the one before is in use."""
    coming = reader.submit(next, batches, None)
    while batch := coming.result():
        coming = reader.submit(next, batches, None)
        yield batch


def _taken_from(waiting: deque[Reading]) -> Iterator[Reading]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()
