"""Finds the events in a batch of lines. The engine applies the patterns; what depends on the lines' order is here."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa

from footfall_analyzer.logs.columns import Numbers, distinct, from_numbers, spread, to_numbers
from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.lines import Lines, Records
from footfall_analyzer.logs.memory import MemoryFile
from footfall_analyzer.logs.pieces import MAX_LINE, Reason
from footfall_analyzer.logs.scan import Scan
from footfall_analyzer.logs.selection import EVERYTHING, Selection
from footfall_analyzer.logs.tally import MAX_LINES_NAMED, Loss, Tally
from footfall_analyzer.logs.times import NO_TIME, Times, Timing
from footfall_analyzer.store.engine import Engine

BATCH_ROWS = 120_000

# Compiling a pattern to machine code takes as long as running it on several megabytes.
_WORTH_COMPILING = 8 << 20
_USED_UP = ("n", "timestamp", "customer")


@dataclass(frozen=True, slots=True)
class Outcome:
    """Of one piece."""

    tally: Tally
    clock: int
    """The time of the record before it."""
    landmark: tuple[int, bytes] | None
    """The number and the first line of its last record with a readable time."""
    has_multiline: bool
    """Whether a multiline rule gave an event."""


@dataclass(frozen=True, slots=True)
class _Matches:
    """Rows of a scan, and the line of each."""

    rows: pa.Table
    numbers: Numbers

    def only(self, indices: Numbers) -> _Matches:
        if np.array_equal(indices, np.arange(len(self.rows))):
            return self
        return _Matches(self.rows.take(from_numbers(indices)), self.numbers[indices])


class Parser:
    """Parses one batch at a time. It must be given each stream's pieces in order."""

    def __init__(self, engine: Engine, log: Log, selection: Selection = EVERYTHING) -> None:
        self._engine = engine
        self._log = log
        self._selection = selection
        rules = {key: rule for key, rule in enumerate(log.event, 1) if selection.has_event(rule.name)}
        self._multiline = {key: rule for key, rule in rules.items() if rule.multiline}
        self._lines, self._records, self._stamps = (
            {ascii_only: Scan(log, chosen, ascii_only, whole_records) for ascii_only in (True, False)}
            for chosen, whole_records in [(rules, False), (self._multiline, True), ({}, False)]
        )
        self._memories = [MemoryFile(), MemoryFile()]
        self._compile = False
        self.batch_lines = BATCH_ROWS // max(sum(not rule.literals for rule in rules.values()), 1)
        """How many lines the next batch should have at most, to judge by the events in the last."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for memory in self._memories:
            memory.close()

    def new_batch(self, keep_last: bool = False) -> Lines:
        """It takes over the memory of the last batch, or else of the one before."""
        if keep_last:
            self._memories.reverse()
        return Lines(self._memories[0])

    def parse(self, lines: Lines) -> tuple[pa.Table, list[Outcome]]:
        """The events, with the columns that `events.sql` reads, and an outcome for each piece."""
        self._compile |= lines.memory.size > _WORTH_COMPILING
        matches, records = self._match(lines)
        times = Times(self._log.stamps, lines, partial(self._stamps_of, lines))
        moments, timings = times.of_events(matches.rows["timestamp"], matches.numbers, np.flatnonzero(records.is_sound))
        records.rejected[Reason.TIMESTAMP] = untimed = np.unique(matches.numbers[moments == NO_TIME])
        records.is_sound[untimed] = False

        names, customers = _customers(lines, matches)
        is_chosen = (moments >= self._selection.since) & (moments < self._selection.until)
        is_chosen &= np.array([self._selection.has_customer(name) for name in names])[customers]
        matches, customers = matches.only(np.flatnonzero(is_chosen)), customers[is_chosen]
        parts = lines.part_of(matches.numbers)
        columns = {
            "time": from_numbers(moments[is_chosen]),
            "line": from_numbers(lines.in_file(matches.numbers)),
            "stream": from_numbers(np.array([part.source.stream for part in lines.parts], np.uint64)[parts]),
            "path": spread([part.source.name for part in lines.parts], parts),
            "customer": spread(names, customers),
        }
        events = matches.rows.select([name for name in matches.rows.column_names if name not in _USED_UP])
        for name, column in columns.items():
            events = events.append_column(name, column)

        named: list[set[str]] = [set() for _ in lines.parts]
        for pair in np.unique(parts * len(names) + customers).tolist() if "customer" in self._log.all_groups else []:
            named[pair // len(names)].add(names[pair % len(names)])
        multiline = set(parts[np.isin(to_numbers(events["rule"]), list(self._multiline))].tolist())
        tallies = _tallies(lines, records, matches.numbers, timings, named)
        landmarks = _landmarks(lines, timings)
        return events, [
            Outcome(tally, timing.before, landmarks.get(timing.last), index in multiline)
            for index, (tally, timing) in enumerate(zip(tallies, timings, strict=True))
        ]

    def _match(self, lines: Lines) -> tuple[_Matches, Records]:
        """The rules that each sound record meets, in the order of the lines."""
        rows = self._lines[lines.is_ascii].of_lines(self._engine, lines.memory, self._compile)
        self.batch_lines = min(BATCH_ROWS * lines.count // (len(rows) + 1) + 1, 8 * BATCH_ROWS)
        numbers, rules = to_numbers(rows["n"]), to_numbers(rows["rule"])
        records = lines.records(numbers[rules == 0], self._log.layout.max_lines)
        stands = records.is_sound[numbers]
        if self._multiline and len(records.long):
            stands &= ~(np.isin(rules, list(self._multiline)) & np.isin(numbers, records.long))
            if more := self._match_long_records(lines, records):
                rows, numbers = pa.concat_tables([rows, more.rows]), np.append(numbers, more.numbers)
                stands = np.append(stands, records.is_sound[more.numbers])
        indices = np.flatnonzero(stands)
        return _Matches(rows, numbers).only(indices[np.argsort(numbers[indices], kind="stable")]), records

    def _match_long_records(self, lines: Lines, records: Records) -> _Matches | None:
        needed = {literal.encode() for rule in self._multiline.values() for literal in rule.literals or [""]}
        texts = {
            number: text.partition(b"\n")
            for number, text in zip(records.long.tolist(), lines.texts(records.long, records.lengths), strict=True)
            if any(literal in text for literal in needed)
        }
        if not texts:
            return None
        firsts = [first for first, _, _ in texts.values()]
        # Blank lines at the end part two records, and belong to neither.
        rests = [(b"\n" + rest[:MAX_LINE]).rstrip().decode(errors="ignore").encode() for _, _, rest in texts.values()]
        rows = self._records[lines.is_ascii].of_records(self._engine, firsts, rests, self._compile)
        return _Matches(rows, np.array(list(texts))[to_numbers(rows["n"])])

    def _stamps_of(self, lines: Lines, records: Numbers) -> pa.ChunkedArray:
        firsts = list(lines.texts(records))
        return self._stamps[all(map(bytes.isascii, firsts))].stamps(self._engine, firsts, self._compile)


def _customers(lines: Lines, matches: _Matches) -> tuple[list[str], Numbers]:
    """Names, and for each match the index of its own: the one in the record if there is one, or else its file's."""
    of_files, parts = [part.source.customer for part in lines.parts], lines.part_of(matches.numbers)
    if "customer" not in matches.rows.column_names:
        return of_files, parts
    names, indices = distinct(matches.rows["customer"])
    names = [name.strip(" ") for name in names]  # As for users, padding is no part of a name and a dash is nobody.
    is_named = np.array([name not in ("", "-") for name in names], bool)[indices]
    return names + of_files, np.where(is_named, indices, len(names) + parts)


def _landmarks(lines: Lines, timings: list[Timing]) -> dict[int | None, tuple[int, bytes]]:
    numbers = np.array([timing.last for timing in timings if timing.last is not None], np.int64)
    places = zip(lines.in_file(numbers).tolist(), lines.texts(numbers), strict=True)
    return dict(zip(numbers.tolist(), places, strict=True))


def _tallies(
    lines: Lines, records: Records, events: Numbers, timings: list[Timing], named: list[set[str]]
) -> list[Tally]:
    losses: list[dict[Reason, Loss]] = [{} for _ in lines.parts]
    for reason, numbers in records.rejected.items():
        in_file = lines.in_file(numbers)
        for index, (start, stop) in enumerate(lines.ranges(numbers)):
            if start < stop:
                first = tuple(in_file[start:stop][:MAX_LINES_NAMED].tolist())
                span = timings[index].span
                losses[index][reason] = Loss(stop - start, first, span[1] if span else None)
    fruitful = events[np.diff(events, prepend=-1) > 0]
    counted = np.flatnonzero(records.is_sound), events, fruitful
    counts = zip(*(np.diff(np.searchsorted(numbers, lines.bounds)).tolist() for numbers in counted), strict=True)
    return [
        Tally(sound, found, sound - used, losses[index], timings[index].span, frozenset(named[index]))
        for index, (sound, found, used) in enumerate(counts)
    ]
