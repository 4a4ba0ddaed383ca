"""What each month of events holds now. A part never changes or passes its name on, so names stand for rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store


class Span(NamedTuple):
    since: datetime
    until: datetime

    @property
    def month(self) -> Span:
        """The one that it starts in."""
        return _span(self.since.year * 100 + self.since.month)

    def holds(self, other: Span) -> bool:
        return self.since <= other.since and other.until <= self.until

    def meets(self, other: Span, reach: timedelta) -> bool:
        return self.since - reach < other.until and other.since < self.until + reach


@dataclass(frozen=True, slots=True)
class Month:
    number: int
    """Such as 202603."""
    stamp: int
    """Stands for all its parts, and so for the summary of the whole month."""
    base_stamp: int
    """Stands for its largest part, the base. The summary of a day holds while no other part has rows of that day."""
    rows: int
    base_rows: int
    is_settled: bool
    bases: tuple[str, ...]
    """For each shard, the name of the base."""

    @property
    def span(self) -> Span:
        return _span(self.number)

    def days(self, zone: ZoneInfo) -> list[Span]:
        """The local days, of which the first and the last are cut off where the month ends in UTC."""
        since, until = self.span
        midnights = (datetime.combine(since + timedelta(days=n), time(), zone).astimezone(UTC) for n in range(33))
        bounds = {since, until, *(midnight for midnight in midnights if since < midnight < until)}
        return [Span(*pair) for pair in pairwise(sorted(bounds))]


def read_months(store: Store, reach: timedelta) -> list[Month]:
    """Whether a row counts can depend on rows as far as `reach` away, so a stamp covers the months within that."""
    definition = store.query(sql_beside(__file__, "definition")).rows
    shards = store.shards
    found: defaultdict[int, dict[int, _Share]] = defaultdict(dict)
    for index, shard in enumerate(shards):
        for number, *facts in shard.query(sql_beside(__file__, "months")).rows:
            found[number][index] = _Share(*facts)
    spans = {number: _span(number) for number in sorted(found)}
    months = []
    for number, span in spans.items():
        own = found[number]
        near = [each for other in spans if span.meets(spans[other], reach) for each in found[other].values()]
        months.append(
            Month(
                number,
                stamp=_digest("month", number, definition, [each.parts for each in near]),
                base_stamp=_digest("days", number, definition, [each.parts[0] for each in near]),
                rows=sum(rows for each in own.values() for rows, *_ in each.parts),
                base_rows=sum(each.parts[0][0] for each in own.values()),
                is_settled=all(each.is_settled for each in near),
                bases=tuple(own[index].parts[0][1] if index in own else "" for index in range(len(shards))),
            )
        )
    return months


def hours_outside_bases(store: Store, months: Sequence[Month], span: Span) -> list[Span]:
    """The hours in a span that any other part has rows of: new ones, corrections or retractions."""
    hours = set()
    for index, shard in enumerate(store.shards):
        values = {"bases": [month.bases[index] for month in months], "since": span.since, "until": span.until}
        hours |= {hour for (hour,) in shard.query(sql_beside(__file__, "hours"), values).rows}
    return [Span(hour, hour + timedelta(hours=1)) for hour in hours]


class _Share(NamedTuple):
    """What one shard holds of a month."""

    parts: list[tuple[int, str, int]]
    is_settled: bool


def _span(month: int) -> Span:
    since = datetime(month // 100, month % 100, 1, tzinfo=UTC)
    return Span(since, (since + timedelta(days=31)).replace(day=1))


def _digest(*facts: object) -> int:
    return int.from_bytes(sha256(repr(facts).encode()).digest()[:8])
