"""The times of a batch's events. A stamp with no year, or in a repeated hour, takes its meaning from its place."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from footfall_analyzer.logs.columns import Numbers, as_matrix, distinct_rows
from footfall_analyzer.logs.lines import Lines
from footfall_analyzer.logs.selection import LATEST
from footfall_analyzer.logs.stamps import DAY, MAX_STAMP, Stamps
from footfall_analyzer.logs.zones import in_order, in_utc, is_set_back

NO_TIME = -1


@dataclass(frozen=True, slots=True)
class Timing:
    """Of one part of a batch."""

    before: int
    """The time of the record before it."""
    span: tuple[int, int] | None = None
    last: int | None = None
    """The last line whose time was read."""


class Times:
    def __init__(self, stamps: Stamps, lines: Lines, stamps_of: Callable[[Numbers], pa.ChunkedArray]) -> None:
        self._stamps = stamps
        self._lines = lines
        self._stamps_of = stamps_of

    def of_events(self, column: pa.ChunkedArray, events: Numbers, records: Numbers) -> tuple[Numbers, list[Timing]]:
        """`events` and `records` are line numbers, in order. Of other records, only a part's outermost are read."""
        times, _ = self._read(column, events)
        record_ranges = self._lines.ranges(records)
        edges = records[[edge for first, last in record_ranges if first < last for edge in (first, last - 1)]]
        edge_times = iter(self._of_records(edges)[0].tolist())
        timings = []
        for part, (start, stop), (first, last) in zip(
            self._lines.parts, self._lines.ranges(events), record_ranges, strict=True
        ):
            timing = Timing(part.source.clock)
            if first < last:
                numbers = np.concatenate([records[first : first + 1], events[start:stop], records[last - 1 : last]])
                known = np.concatenate([[next(edge_times)], times[start:stop], [next(edge_times)]])
                if (span := _span(known)) and is_set_back(self._stamps.zone, *span):
                    numbers = records[first:last]
                    known = self._in_order(numbers, part.source.clock)
                    times[start:stop] = known[np.searchsorted(numbers, events[start:stop])]
                    span = _span(known)
                if span:
                    latest = np.flatnonzero(known != NO_TIME)[-1]
                    timing = Timing(part.source.clock, span, int(numbers[latest]))
                    part.source.clock = int(known[latest])
            timings.append(timing)
        return times, timings

    def _in_order(self, records: Numbers, previous: int) -> Numbers:
        """Where the clock was set back, a record's time depends on those before it, whether they are events or not."""
        earlier, later = self._of_records(records)
        sound = earlier != NO_TIME
        earlier[sound] = in_order(earlier[sound], later[sound], previous)
        return earlier

    def _of_records(self, records: Numbers) -> tuple[Numbers, Numbers]:
        return self._read(self._stamps_of(records), records) if len(records) else (records, records)

    def _read(self, column: pa.ChunkedArray, numbers: Numbers) -> tuple[Numbers, Numbers]:
        """Each stamp's time, in the earlier and in the later of its two possible meanings."""
        if not len(numbers):
            return numbers.copy(), numbers
        texts, indices, offsets = self._split(as_matrix(column, MAX_STAMP))
        pairs = [(text, 0) for text in texts]
        if self._stamps.lacks_year:
            codes, indices = np.unique(self._last_days(numbers) * len(texts) + indices, return_inverse=True)
            pairs = [(texts[code % len(texts)], code // len(texts) * DAY) for code in codes.tolist()]
        hours = [self._stamps.hour(*pair) for pair in pairs]
        sound = np.array([hour is not None for hour in hours])[indices] & (offsets >= 0)
        local = sound & np.array([hour is not None and not hour.is_utc for hour in hours])[indices]
        earlier = np.array([hour.start if hour else 0 for hour in hours])[indices] + offsets
        later = earlier.copy()
        earlier[local], later[local] = in_utc(earlier[local], self._stamps.zone)
        earlier[~sound | (earlier < 0) | (earlier >= LATEST)] = NO_TIME
        return earlier, later

    def _split(self, stamps: Numbers) -> tuple[list[str], Numbers, Numbers]:
        """The different hours, and for each stamp the index of its hour and the microseconds since, or -1."""
        digits = stamps - ord("0")
        digits *= digits < 10
        shapes, indices = distinct_rows(stamps - digits)
        offsets = np.zeros(len(stamps), np.int64)
        groups = np.split(np.argsort(indices, kind="stable"), np.cumsum(np.bincount(indices))[:-1])
        for shape, group in zip(shapes, groups, strict=True):
            rows = group if len(shapes) > 1 else slice(None)
            for field in self._stamps.fields(shape):
                value = np.zeros(len(group), np.int64)
                for place in field.places:
                    value = value * 10 + digits[rows, place]
                    stamps[rows, place] = ord("0")
                offsets[rows] += np.where(value <= field.most, value * field.unit, -DAY)
        hours, indices = distinct_rows(stamps)
        return hours, indices, offsets

    def _last_days(self, numbers: Numbers) -> Numbers:
        """For stamps with no year: the last day on which each line can have been written, in any time zone."""
        changes = [
            (start + max(line - part.first_line, 0), day + 2)
            for start, part in zip(self._lines.bounds.tolist(), self._lines.parts, strict=False)
            for line, day in part.source.seen
            if line < part.first_line + part.count
        ]
        starts, days = np.array(changes).T
        last_days: Numbers = days[np.searchsorted(starts, numbers, side="right") - 1]
        return last_days


def _span(times: Numbers) -> tuple[int, int] | None:
    known = times[times != NO_TIME]
    return (int(known.min()), int(known.max())) if len(known) else None
