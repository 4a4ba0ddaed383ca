"""Summaries of settled months, from which questions about every feature or every user are answered quickly.

They are exact. A month is read from its events whenever it has changed since it was summarised.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from itertools import batched

from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store

MIN_ROWS = 200_000
_LANE = 64


@dataclass(frozen=True, slots=True)
class _Month:
    number: int
    stamp: int
    rows: int
    is_settled: bool


def summarise(store: Store, timezone: str, min_rows: int = MIN_ROWS) -> int:
    """Summarise the large, settled months that have no valid summary. Returns how many there were."""
    months, done = _months(store), _stored(store, timezone)
    _drop_all_but(store, {month.stamp for month in months})
    due = [month for month in months if month.is_settled and month.rows >= min_rows and month.stamp not in done]
    # In order of first use, so that months tend to get the same lanes, which then merge. Only speed depends on that.
    names = [name for (name,) in store.query(sql_beside(__file__, "names")).rows] if due else []
    lanes = [list(lane) for lane in batched(names, _LANE, strict=False)]
    for month in due:
        values = {"month": month.number, "stamp": month.stamp, "timezone": timezone, "names": names, "lanes": lanes}
        for step in ("features", "users", "finish"):
            store.execute(sql_beside(__file__, step), values)
    return len(due)


def usable(store: Store, timezone: str, since: datetime | None, until: datetime | None) -> Mapping[int, int]:
    """The stamps of the valid summaries of months that lie wholly in a period, by month, such as 202603."""
    if not (stored := _stored(store, timezone)):
        return {}
    return {
        month.number: month.stamp
        for month in _months(store)
        if month.stamp in stored
        and (since is None or since <= _start(month.number))
        and (until is None or _start(month.number + (89 if month.number % 100 == 12 else 1)) <= until)
    }


def version(store: Store) -> tuple[int, ...]:
    """Changes whenever the events do."""
    return tuple(month.stamp for month in _months(store))


def are_stored(store: Store, timezone: str, summaries: Mapping[int, int]) -> bool:
    """Whether none was dropped, as it can be while a question reads it."""
    return not summaries or _stored(store, timezone).issuperset(summaries.values())


def _start(month: int) -> datetime:
    return datetime(month // 100, month % 100, 1, tzinfo=UTC)


def _stored(store: Store, timezone: str) -> set[int]:
    stamps = store.query("SELECT stamp FROM summaries WHERE timezone = {timezone:String}", {"timezone": timezone})
    return {stamp for (stamp,) in stamps.rows}


def _months(store: Store) -> list[_Month]:
    """A part never changes, and its name is never used again, so the names stand for a month's contents."""
    definition = store.query(sql_beside(__file__, "definition")).rows
    found = defaultdict(list)
    for shard in store.shards:
        for month, *facts in shard.query(sql_beside(__file__, "months")).rows:
            found[month].append(facts)
    months = []
    for number, shards in sorted(found.items()):
        parts, rows, settled = zip(*shards, strict=True)
        stamp = int.from_bytes(sha256(repr((definition, parts)).encode()).digest()[:8])
        months.append(_Month(number, stamp, sum(rows), all(settled)))
    return months


def _drop_all_but(store: Store, stamps: set[int]) -> None:
    old = [(shard, row) for shard in store.shards for row in shard.query(sql_beside(__file__, "old")).rows]
    for shard, (table, stamp) in sorted(old, key=lambda each: each[1][0] != "summaries"):
        if stamp not in stamps:
            shard.execute(f"ALTER TABLE {table} DROP PARTITION {int(stamp)}")
