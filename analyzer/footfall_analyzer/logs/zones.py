"""From the wall clock to UTC, through the hour that daylight saving repeats."""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache

import numpy as np

from footfall_analyzer.logs.columns import Numbers
from footfall_analyzer.logs.stamps import DAY, SECOND

# Threads write their lines a little out of order. Only a longer step back means that the clock was set back.
DISORDER = 60 * SECOND
_YEAR = 365 * DAY


def in_utc(local: Numbers, zone: tzinfo) -> tuple[Numbers, Numbers]:
    """The earlier and the later meaning of each wall-clock time. They differ only in a repeated hour."""
    if zone is UTC or not len(local):
        return local, local
    first, changes = _changes_around(zone, int(local.min()), int(local.max()))
    offsets = np.array([first, *(after for _, _, after in changes)])
    ends = [at + max(before, after) for at, before, after in changes]
    starts = [at + min(before, after) for at, before, after in changes]
    earlier = local - offsets[np.searchsorted(ends, local, side="right")]
    return earlier, np.maximum(earlier, local - offsets[np.searchsorted(starts, local, side="right")])


def is_set_back(zone: tzinfo, since: int, until: int) -> bool:
    """Whether a repeated hour touches a span of UTC."""
    if zone is UTC:
        return False
    _, changes = _changes_around(zone, since, until)
    return any(
        since - (before - after) <= at <= until + before - after for at, before, after in changes if before > after
    )


def in_order(earlier: Numbers, later: Numbers, previous: int) -> Numbers:
    """Of the two meanings of each record's time, the one that follows on from the record before it."""
    times = earlier.copy()
    for index in np.flatnonzero(earlier != later).tolist():
        if earlier[index] + DISORDER < (times[index - 1] if index else previous) <= later[index] + DAY // 24:
            times[index] = later[index]
    return times


def _changes_around(zone: tzinfo, since: int, until: int) -> tuple[int, list[tuple[int, int, int]]]:
    years = range((since - DAY) // _YEAR, (until + DAY) // _YEAR + 1)
    return _offset(zone, years[0] * _YEAR), [change for year in years for change in _changes(zone, year)]


@cache
def _changes(zone: tzinfo, year: int) -> list[tuple[int, int, int]]:
    """Each change of the clock: when, in UTC, and the offsets before and after it."""
    changes = []
    for day in range(year * _YEAR, (year + 1) * _YEAR, DAY):
        before, after = _offset(zone, day), _offset(zone, day + DAY)
        if before != after:
            seconds = range(day, day + DAY + 1, SECOND)
            changes.append(
                (seconds[bisect_left(seconds, True, key=lambda at: _offset(zone, at) == after)], before, after)
            )
    return changes


def _offset(zone: tzinfo, at: int) -> int:
    return (datetime.fromtimestamp(at // SECOND, zone).utcoffset() or timedelta()) // timedelta(microseconds=1)
