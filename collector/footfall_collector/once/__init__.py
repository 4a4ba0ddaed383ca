"""Stores an event once, even if its deliveries disagree about its time and go to several collectors at once.

A writer claims a time for an id before it writes the row, and looks at the claims again afterwards. If writers raced,
the last of them to look sees every claim and every row. It keeps the earliest, and retracts the others.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import batched

from msgspec.structs import replace

from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.events.writer import retract
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store
from footfall_analyzer.store.server import NUMBERS_PER_PARAMETER

_SUPERSEDED = (
    "time IN arrayMap(t -> fromUnixTimestamp64Micro(t, 'UTC'), {times:Array(Int64)})"
    " AND (id, toUnixTimestamp64Micro(time)) IN arrayZip({ids:Array(UInt64)}, {times:Array(Int64)})"
)


def write_once(store: Store, events: Sequence[Event], safe: Collection[str] = ()) -> None:
    """Like `write_events`, but an event whose id was seen before takes the time that it had then."""
    unique = {event.id: event for event in reversed(events)}
    claimed = _claims(store, unique)
    new = [event for event in unique.values() if event.id not in claimed]
    for some in batched(new, NUMBERS_PER_PARAMETER, strict=False):
        claims = {"ids": [event.id for event in some], "times": [event.time for event in some]}
        store.execute(sql_beside(__file__, "claim"), claims)
    write_events(store, new + [replace(unique[id], time=times[0]) for id, times in claimed.items()], safe)

    contested = _claims(store, unique, at_least=2)
    write_events(store, [replace(unique[id], time=times[0]) for id, times in contested.items()], safe)
    superseded = ((id, time) for id, times in contested.items() for time in times[1:])
    for pairs in batched(superseded, NUMBERS_PER_PARAMETER, strict=False):
        retract(store, _SUPERSEDED, {"ids": [id for id, _ in pairs], "times": [time for _, time in pairs]})


def _claims(store: Store, ids: Iterable[int], at_least: int = 1) -> dict[int, list[int]]:
    """The times claimed for each id, earliest first."""
    return {
        id: times
        for some in batched(ids, NUMBERS_PER_PARAMETER, strict=False)
        for id, times in store.query(sql_beside(__file__, "claims"), {"ids": list(some), "at_least": at_least}).rows
    }
