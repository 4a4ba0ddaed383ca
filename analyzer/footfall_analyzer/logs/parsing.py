"""Finds the events in pieces of a log. The engine applies the patterns; what depends on the order of lines is here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from footfall_analyzer.logs.columns import Numbers, distinct, from_numbers, spread, to_numbers
from footfall_analyzer.logs.config import Log, Rule
from footfall_analyzer.logs.memory import MemoryFile
from footfall_analyzer.logs.pieces import MAX_LINE, Piece, Reason
from footfall_analyzer.logs.scan import Scan
from footfall_analyzer.logs.selection import EVERYTHING, LATEST, Selection
from footfall_analyzer.logs.stamps import DAY
from footfall_analyzer.logs.tally import MAX_LINES_NAMED, Loss, Tally
from footfall_analyzer.logs.zones import in_order, in_utc, is_set_back
from footfall_analyzer.store.engine import Engine

NO_TIME = -1

# Compiling a pattern to machine code takes as long as running it on several megabytes.
_WORTH_COMPILING = 8 << 20
_ANY_RECORD = {1: Rule(name="record")}


@dataclass(frozen=True, slots=True)
class Parsed:
    events: pa.Table
    """With the columns that `events.sql` reads."""
    tallies: list[Tally]
    clocks: list[int]
    """For each piece, the time of the record before it."""
    multiline: set[int]
    """The pieces that gave an event of a multiline rule."""


@dataclass(eq=False)
class Lines:
    """The lines of some pieces, numbered through from 0."""

    pieces: Sequence[Piece]
    rejected: dict[Reason, Numbers] = field(default_factory=dict)

    @cached_property
    def bounds(self) -> Numbers:
        return np.cumsum([0, *(piece.count for piece in self.pieces)])

    @cached_property
    def is_ascii(self) -> bool:
        return all(piece.text.isascii() for piece in self.pieces)

    def piece_of(self, numbers: Numbers) -> Numbers:
        return np.searchsorted(self.bounds, numbers, side="right") - 1

    def in_file(self, numbers: Numbers) -> Numbers:
        shifts = np.array([piece.first_line for piece in self.pieces]) - self.bounds[:-1]
        in_file: Numbers = numbers + shifts[self.piece_of(numbers)]
        return in_file

    def ranges(self, ordered: Numbers) -> list[tuple[int, int]]:
        """For each piece, the slice of the numbers that are in it."""
        return list(pairwise(np.searchsorted(ordered, self.bounds).tolist()))

    def texts(self, starts: Numbers, counts: Numbers | int = 1) -> Iterator[bytes]:
        indices = self.piece_of(starts)
        local = starts - self.bounds[indices]
        for index, start, stop in zip(indices.tolist(), local.tolist(), (local + counts).tolist(), strict=True):
            yield self.pieces[index].lines(start, stop)


class Parser:
    """Serves one thread. It must be given each stream's pieces in order."""

    def __init__(self, engine: Engine, log: Log, selection: Selection = EVERYTHING) -> None:
        self._engine = engine
        self._log = log
        self._selection = selection
        rules = {key: rule for key, rule in enumerate(log.event, 1) if rule.name in (selection.events or [rule.name])}
        self._multiline = {key: rule for key, rule in rules.items() if rule.multiline}
        self._lines, self._records, self._stamps = (
            {ascii_only: Scan(log, each, ascii_only) for ascii_only in (True, False)}
            for each in (rules, self._multiline, _ANY_RECORD)
        )
        self._memory = MemoryFile()
        self._bytes_seen = 0

    def close(self) -> None:
        self._memory.close()

    def parse(self, pieces: Sequence[Piece]) -> Parsed:
        lines = Lines(pieces)
        texts = [piece.text for piece in pieces]
        self._bytes_seen += sum(map(len, texts))
        rows = self._lines[lines.is_ascii].of_lines(self._engine, self._memory, texts, self._compile)
        numbers, rules = to_numbers(rows["n"]), to_numbers(rows["rule"])
        is_record, long_records = self._sort_lines(lines, numbers[rules == 0])
        keep = is_record[numbers]
        if self._multiline and len(long_records[0]):
            keep &= ~(np.isin(rules, list(self._multiline)) & np.isin(numbers, long_records[0]))
            more, more_numbers = self._scan_whole_records(lines, *long_records)
            if len(more):
                rows, numbers = pa.concat_tables([rows, more]), np.append(numbers, more_numbers)
                rules, keep = to_numbers(rows["rule"]), np.append(keep, is_record[more_numbers])
        order = np.flatnonzero(keep)
        order = order[np.argsort(numbers[order], kind="stable")]
        clocks = [0] * len(pieces)
        times, spans = self._times(lines, rows, numbers, order, np.flatnonzero(is_record), clocks)

        lines.rejected[Reason.TIMESTAMP] = np.unique(numbers[order[times == NO_TIME]])
        is_record[lines.rejected[Reason.TIMESTAMP]] = False
        chosen = (times >= self._selection.since) & (times < self._selection.until)
        names, named = distinct(rows["customer"])
        names += [piece.source.customer for piece in pieces]
        is_named = np.array([bool(name) for name in names])[named]
        customers = np.where(is_named, named, len(names) - len(pieces) + lines.piece_of(numbers))
        if self._selection.customers:
            chosen &= np.array([name in self._selection.customers for name in names])[customers[order]]
        order, times = order[chosen], times[chosen]
        numbers, customers, indices = numbers[order], customers[order], lines.piece_of(numbers[order])

        if not np.array_equal(order, np.arange(len(rows))):
            rows = rows.take(from_numbers(order))
        columns = {
            **{name: rows[name] for name in ("rule", "user", "user_agent", "attributes")},
            "time": from_numbers(times),
            "line": from_numbers(lines.in_file(numbers)),
            "stream": from_numbers(np.array([piece.source.stream for piece in pieces], np.uint64)[indices]),
            "path": spread([piece.source.name for piece in pieces], indices),
            "customer": spread(names, customers),
        }
        seen = np.unique((indices * len(names) + customers)[is_named[order]]).tolist()
        tallies = _tallies(
            lines, is_record, numbers, spans, [(pair // len(names), names[pair % len(names)]) for pair in seen]
        )
        multiline = set(indices[np.isin(rules[order], list(self._multiline))].tolist())
        return Parsed(pa.Table.from_arrays(list(columns.values()), list(columns)), tallies, clocks, multiline)

    @property
    def _compile(self) -> bool:
        return self._bytes_seen > _WORTH_COMPILING

    def _sort_lines(self, lines: Lines, following: Numbers) -> tuple[Numbers, tuple[Numbers, Numbers]]:
        """Which lines start a sound record, and the start and length of each record of several lines."""
        is_record = np.ones(lines.bounds[-1], bool)
        is_record[following] = False
        piece_starts = lines.bounds[lines.piece_of(following)]
        starts_run = (np.diff(following, prepend=-2) > 1) | (following == piece_starts)
        run_starts = following[starts_run][np.cumsum(starts_run) - 1]
        belongs = (run_starts > piece_starts) & (following - run_starts < self._log.layout.max_lines)
        faults = {
            start + index: reason
            for start, piece in zip(lines.bounds.tolist(), lines.pieces, strict=False)
            for index, reason in piece.faults.items()
        }
        is_record[list(faults)] = False
        for reason in (Reason.ENCODING, Reason.SIZE):
            lines.rejected[reason] = np.array(sorted(n for n, fault in faults.items() if fault == reason), np.int64)
        strays = np.setdiff1d(following[~belongs], list(faults), assume_unique=True)
        lines.rejected[Reason.FORMAT] = strays[np.fromiter(map(bytes.strip, lines.texts(strays)), bool, len(strays))]
        starts, counts = np.unique(run_starts[belongs] - 1, return_counts=True)
        return is_record, (starts, counts + 1)

    def _scan_whole_records(self, lines: Lines, starts: Numbers, counts: Numbers) -> tuple[pa.Table, Numbers]:
        needed = [[literal.encode() for literal in rule.search.literals] or [b""] for rule in self._multiline.values()]
        records = {
            start: text.partition(b"\n")
            for start, text in zip(starts.tolist(), lines.texts(starts, counts), strict=True)
            if any(literal in text for literals in needed for literal in literals)
        }
        if not records:
            return pa.Table.from_arrays([], []), starts[:0]
        firsts = [first for first, _, _ in records.values()]
        # Blank lines at the end part two records, and belong to neither.
        rests = [(b"\n" + rest[:MAX_LINE]).rstrip().decode(errors="ignore").encode() for _, _, rest in records.values()]
        rows = self._records[lines.is_ascii].of_records(self._engine, firsts, rests, self._compile)
        return rows, np.array(list(records))[to_numbers(rows["n"])]

    def _times(
        self, lines: Lines, rows: pa.Table, numbers: Numbers, order: Numbers, records: Numbers, clocks: list[int]
    ) -> tuple[Numbers, list[tuple[int, int] | None]]:
        """The time of each event in `order`, and the span of each piece."""
        times, _ = self._read_stamps(lines, rows, numbers)
        times, numbers = times[order], numbers[order]
        record_ranges = lines.ranges(records)
        edges = records[[edge for start, stop in record_ranges if start < stop for edge in (start, stop - 1)]]
        edge_times = iter(self._stamps_of(lines, edges)[0].tolist())
        spans: list[tuple[int, int] | None] = []
        for index, ((start, stop), (first, last)) in enumerate(zip(lines.ranges(numbers), record_ranges, strict=True)):
            source = lines.pieces[index].source
            clocks[index] = source.clock
            known = [next(edge_times), next(edge_times)] if first < last else [NO_TIME]
            known = np.concatenate([known[:1], times[start:stop], known[1:]])
            if len(timed := np.flatnonzero(known != NO_TIME)):
                place = start + int(timed[-1]) - 1
                number = int(numbers[place] if start <= place < stop else records[first if place < start else last - 1])
                local = number - int(lines.bounds[index])
                source.landmark = lines.pieces[index].first_line + local, lines.pieces[index].lines(local, local + 1)
            known = known[timed]
            if len(known) and is_set_back(self._log.stamps.zone, int(known.min()), int(known.max())):
                # Only here does a record's time depend on those before it, whether they are events or not.
                earlier, later = self._stamps_of(lines, records[first:last])
                sound = earlier != NO_TIME
                earlier[sound] = known = in_order(earlier[sound], later[sound], source.clock)
                times[start:stop] = earlier[np.searchsorted(records[first:last], numbers[start:stop])]
            spans.append((int(known.min()), int(known.max())) if len(known) else None)
            source.clock = int(known[-1]) if len(known) else source.clock
        return times, spans

    def _stamps_of(self, lines: Lines, records: Numbers) -> tuple[Numbers, Numbers]:
        if not len(records):
            return records, records
        texts = list(lines.texts(records))
        rows = self._stamps[lines.is_ascii].of_records(self._engine, texts, [b""] * len(texts), self._compile)
        return self._read_stamps(lines, rows, records)

    def _read_stamps(self, lines: Lines, rows: pa.Table, numbers: Numbers) -> tuple[Numbers, Numbers]:
        """Each row's time, in the earlier and in the later of its two possible meanings."""
        stamps = self._log.stamps
        texts, indices = distinct(rows["hour"])
        pairs = [(text, 0) for text in texts]
        if stamps.lacks_year and texts:
            codes, indices = np.unique(_last_days(lines, numbers) * len(texts) + indices, return_inverse=True)
            pairs = [(texts[code % len(texts)], code // len(texts) * DAY) for code in codes.tolist()]
        hours = [stamps.hour(*pair) for pair in pairs]
        offsets = to_numbers(rows["offset"])
        sound = np.array([hour is not None for hour in hours], bool)[indices] & (offsets >= 0)
        local = sound & np.array([hour is not None and not hour.is_utc for hour in hours], bool)[indices]
        earlier = np.array([hour.start if hour else 0 for hour in hours], np.int64)[indices] + offsets
        later = earlier.copy()
        earlier[local], later[local] = in_utc(earlier[local], stamps.zone)
        earlier[~sound | (earlier < 0) | (earlier >= LATEST)] = NO_TIME
        return earlier, later


def _last_days(lines: Lines, numbers: Numbers) -> Numbers:
    """For stamps with no year: the last day on which each line can have been written, in any time zone."""
    changes = [
        (start + max(line - piece.first_line, 0), day + 2)
        for start, piece in zip(lines.bounds.tolist(), lines.pieces, strict=False)
        for line, day in piece.source.seen
        if line < piece.first_line + piece.count
    ]
    starts, days = np.array(changes).T
    last_days: Numbers = days[np.searchsorted(starts, numbers, side="right") - 1]
    return last_days


def _tallies(
    lines: Lines, is_record: Numbers, events: Numbers, spans: list[tuple[int, int] | None], named: list[tuple[int, str]]
) -> list[Tally]:
    losses: list[dict[Reason, Loss]] = [{} for _ in spans]
    for reason, numbers in lines.rejected.items():
        in_file = lines.in_file(numbers)
        for index, (start, stop) in enumerate(lines.ranges(numbers) if len(numbers) else []):
            if start < stop:
                first = tuple(in_file[start:stop][:MAX_LINES_NAMED].tolist())
                losses[index][reason] = Loss(stop - start, first, (spans[index] or [None])[-1])
    customers: list[set[str]] = [set() for _ in spans]
    for index, customer in named:
        customers[index].add(customer)
    fruitful = events[np.diff(events, prepend=-1) > 0]
    counts = (
        np.diff(np.searchsorted(each, lines.bounds)).tolist() for each in (np.flatnonzero(is_record), events, fruitful)
    )
    return [
        Tally(records, found, records - used, losses[index], spans[index], frozenset(customers[index]))
        for index, (records, found, used) in enumerate(zip(*counts, strict=True))
    ]
