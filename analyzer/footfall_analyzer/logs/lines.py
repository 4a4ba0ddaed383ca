"""A batch of lines from pieces of logs, and the records that they form."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from footfall_analyzer.logs.columns import Numbers, is_ascii
from footfall_analyzer.logs.memory import MemoryFile
from footfall_analyzer.logs.pieces import Piece, Reason, Source


@dataclass(frozen=True, slots=True)
class Part:
    """A piece in a batch. Its text is in the batch's memory, but for the two lines that are always needed."""

    source: Source
    first_line: int
    count: int
    start: int
    stop: int
    first: bytes
    last: bytes


@dataclass(frozen=True, slots=True)
class Records:
    is_sound: Numbers
    """For each line, whether it starts a record and is not damaged."""
    long: Numbers
    """The first line of each record that has more."""
    lengths: Numbers
    rejected: dict[Reason, Numbers]


class Lines:
    """The lines are numbered through, from 0. Add all the pieces before anything else."""

    def __init__(self, memory: MemoryFile) -> None:
        memory.clear()
        self.memory = memory
        self.parts: list[Part] = []
        self.count = 0
        self.is_ascii = True
        self._faults: dict[int, Reason] = {}
        self._loaded: tuple[Part, bytes, Numbers] | None = None

    def add(self, piece: Piece) -> None:
        text, start = piece.text, self.memory.size
        self.memory.append(text)
        first, last = text[: text.find(b"\n")], text[text.rfind(b"\n", 0, -1) + 1 : -1]
        self.parts.append(Part(piece.source, piece.first_line, piece.count, start, self.memory.size, first, last))
        self._faults |= {self.count + index: reason for index, reason in piece.faults.items()}
        self.count += piece.count
        self.is_ascii = self.is_ascii and is_ascii(text)

    @cached_property
    def bounds(self) -> Numbers:
        """Where each part starts, and where the last ends."""
        return np.cumsum([0, *(part.count for part in self.parts)])

    def part_of(self, numbers: Numbers) -> Numbers:
        return np.searchsorted(self.bounds, numbers, side="right") - 1

    def in_file(self, numbers: Numbers) -> Numbers:
        shifts = np.array([part.first_line for part in self.parts]) - self.bounds[:-1]
        in_file: Numbers = numbers + shifts[self.part_of(numbers)]
        return in_file

    def ranges(self, ordered: Numbers) -> list[tuple[int, int]]:
        """For each part, the slice of the numbers that lie in it."""
        return list(pairwise(np.searchsorted(ordered, self.bounds).tolist()))

    def texts(self, ordered: Numbers, lengths: Numbers | int = 1) -> Iterator[bytes]:
        """Runs of lines, each without its last LF."""
        indices = self.part_of(ordered)
        starts = ordered - self.bounds[indices]
        for index, start, stop in zip(indices.tolist(), starts.tolist(), (starts + lengths).tolist(), strict=True):
            part = self.parts[index]
            if stop == 1 or start == part.count - 1:
                yield part.last if start else part.first
                continue
            if not self._loaded or self._loaded[0] is not part:
                text = self.memory.read(part.start, part.stop)
                self._loaded = part, text, np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1)
            _, text, offsets = self._loaded
            yield text[offsets[start] : offsets[stop] - 1]

    def records(self, following: Numbers, max_lines: int) -> Records:
        """From the lines that start no record. Each belongs to the record before it, if there is one with room."""
        part_starts = self.bounds[self.part_of(following)]
        starts_run = (np.diff(following, prepend=-2) > 1) | (following == part_starts)
        run_starts = following[starts_run][np.cumsum(starts_run) - 1]
        belongs = (run_starts > part_starts) & (following - run_starts < max_lines)
        long, followers = np.unique(run_starts[belongs] - 1, return_counts=True)

        damaged = np.array(sorted(self._faults), np.int64)
        is_sound = np.ones(self.count, bool)
        is_sound[following] = is_sound[damaged] = False
        strays = np.setdiff1d(following[~belongs], damaged, assume_unique=True)
        rejected = {Reason.FORMAT: strays[np.fromiter(map(bytes.strip, self.texts(strays)), bool, len(strays))]}
        for reason in set(self._faults.values()):
            rejected[reason] = damaged[[self._faults[number] == reason for number in damaged.tolist()]]
        return Records(is_sound, long, followers + 1, rejected)
