"""Summaries of months and of recent days, from which questions about every feature or user are answered quickly.

They are exact. A month or a day is read from its events whenever it has changed since it was summarised.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import batched
from zoneinfo import ZoneInfo

from footfall_analyzer.config import duration
from footfall_analyzer.customers import read_directory
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store
from footfall_analyzer.summaries.months import Span, hours_outside_bases, read_months

MIN_ROWS = 200_000
MONTHS_BY_DAY = 4
_LANE = 64
_EPOCH = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True, slots=True)
class Cover:
    """The valid summaries, as they were at one moment."""

    version: tuple[int, ...] = ()
    """Changes whenever the events do."""
    months: Mapping[Span, int] = field(default_factory=dict)
    """Each with its stamp, as the days are."""
    days: Mapping[Span, int] = field(default_factory=dict)

    def within(self, period: Span) -> Cover:
        """The months that lie wholly in a period, and the days of other months that do."""
        months = {span: stamp for span, stamp in self.months.items() if period.holds(span)}
        days = {day: stamp for day, stamp in self.days.items() if period.holds(day) and day.month not in months}
        return Cover(self.version, months, days)

    @property
    def stamps(self) -> set[int]:
        return {*self.months.values(), *self.days.values()}


def summarise(store: Store, timezone: str, min_rows: int = MIN_ROWS) -> int:
    """Summarise the large months that are settled, and the latest by day. Returns how many months were due."""
    months, done = read_months(store, _reach(store)), _stored(store, timezone)
    large = [month for month in months if month.rows >= min_rows]
    recent = large[-MONTHS_BY_DAY:]
    _drop_all_but(store, {month.stamp for month in months} | {month.base_stamp for month in recent})
    # Where most rows lie outside the base, few days would hold, and a merge is near.
    by_day = [month for month in recent if 2 * month.base_rows > month.rows and month.base_stamp not in done]
    for month in by_day:
        starts = [(day.since - _EPOCH) // timedelta(microseconds=1) for day in month.days(ZoneInfo(timezone))]
        values = {"month": month.number, "stamp": month.base_stamp, "timezone": timezone, "starts": starts, "lanes": []}
        for step in ("feature_days", "user_days", "finish"):
            store.execute(sql_beside(__file__, step), values)

    whole = [month for month in large if month.is_settled and month.stamp not in done]
    # In order of first use, so that months tend to get the same lanes, which then merge. Only speed depends on that.
    names = [name for (name,) in store.query(sql_beside(__file__, "names")).rows] if whole else []
    lanes = [list(lane) for lane in batched(names, _LANE, strict=False)]
    for month in whole:
        values = {"month": month.number, "stamp": month.stamp, "timezone": timezone, "names": names, "lanes": lanes}
        for step in ("features", "users", "finish"):
            store.execute(sql_beside(__file__, step), values)
    return len({*by_day, *whole})


def cover(store: Store, timezone: str) -> Cover:
    reach = _reach(store)
    months, stored = read_months(store, reach), _stored(store, timezone)
    zone = ZoneInfo(timezone)
    days = [(day, month.base_stamp) for month in months if month.base_stamp in stored for day in month.days(zone)]
    if days:
        changed = hours_outside_bases(store, months, Span(days[0][0].since - reach, days[-1][0].until + reach))
        days = [(day, stamp) for day, stamp in days if not any(day.meets(hour, reach) for hour in changed)]
    return Cover(
        version=tuple(month.stamp for month in months),
        months={month.span: month.stamp for month in months if month.stamp in stored},
        days=dict(days),
    )


def are_stored(store: Store, timezone: str, found: Cover) -> bool:
    """Whether none was dropped, as it can be while a question reads it."""
    return _stored(store, timezone).issuperset(found.stamps)


def _reach(store: Store) -> timedelta:
    """A declared feature leaves out an event if a better source has events near it, or around it in the same hour."""
    features = read_directory(store).features
    return max((duration(feature.within) + timedelta(hours=1) for feature in features), default=timedelta())


def _stored(store: Store, timezone: str) -> set[int]:
    stamps = store.query("SELECT stamp FROM summaries WHERE timezone = {timezone:String}", {"timezone": timezone})
    return {stamp for (stamp,) in stamps.rows}


def _drop_all_but(store: Store, stamps: set[int]) -> None:
    old = [(shard, row) for shard in store.shards for row in shard.query(sql_beside(__file__, "old")).rows]
    for shard, (table, stamp) in sorted(old, key=lambda each: each[1][0] != "summaries"):
        if stamp not in stamps:
            shard.execute(f"ALTER TABLE {table} DROP PARTITION {int(stamp)}")
