"""Reads files side by side. One writer stores the events of all lanes, while they parse on."""

import os
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field

from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.files import WINDOW, Moved
from footfall_analyzer.logs.lines import Lines
from footfall_analyzer.logs.parsing import BATCH_ROWS, Parser
from footfall_analyzer.logs.reading import Reading
from footfall_analyzer.logs.selection import Selection
from footfall_analyzer.logs.writing import Writer
from footfall_analyzer.store import Store

# With the writer's limit, these bound the memory of a run.
MAX_LANES = 3
BATCH_BYTES = 56 << 20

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
        with ThreadPoolExecutor(1, "writer") as background, ThreadPoolExecutor(count, "lane") as pool:
            writer = Writer(self.store, self.log, self.selection, self.safe, background)
            try:
                for lane in as_completed(
                    [pool.submit(self._run_lane, waiting, writer, count < cores) for _ in range(count)]
                ):
                    lane.result()
            except BaseException:
                self._stopped.set()
                raise
            writer.finish()

    def _run_lane(self, waiting: deque[Reading], writer: Writer, reads_ahead: bool) -> None:
        with Parser(self.store.local, self.log, self.selection) as parser, ThreadPoolExecutor(1, "reader") as reader:
            batches = self._batches(parser, waiting, reads_ahead)
            for lines, readings in _ahead(batches, reader) if reads_ahead else batches:
                events, outcomes = parser.parse(lines)
                for reading, outcome in zip(readings, outcomes, strict=True):
                    reading.count(outcome)
                writer.add(events, [reading for reading in dict.fromkeys(readings) if reading.is_done])

    def _batches(self, parser: Parser, waiting: deque[Reading], overlapping: bool) -> Iterator[Batch]:
        """Each with the reading of each of its pieces."""
        lines, readings = parser.new_batch(), []
        for reading in _taken_from(waiting):
            with suppress(Moved):
                for piece in reading.pieces(self.advance, min(parser.batch_lines, BATCH_ROWS)):
                    if self._stopped.is_set():
                        return
                    lines.add(piece)
                    readings.append(reading)
                    if lines.memory.size >= BATCH_BYTES or lines.count >= parser.batch_lines:
                        yield lines, readings
                        lines, readings = parser.new_batch(keep_last=overlapping), []
        if readings:
            yield lines, readings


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
