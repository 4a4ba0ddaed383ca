"""The `intervals` view: start and end events, paired by the `[[interval]]` tables."""

from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from string import Template
from typing import Annotated

from msgspec import Meta

from footfall_agent.errors import UsageError
from footfall_analyzer.config import Config, Section, Table, described, duration
from footfall_analyzer.literals import literal
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store

MAX_INTERVALS = 200
MAX_NAMES = 80
_FOREVER = 1 << 62

Name = Annotated[str, Meta(min_length=1)]
Names = Name | Annotated[tuple[Name, ...], Meta(max_length=MAX_NAMES)]


def _listed(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


class Interval(Table, frozen=True):
    """A stretch of time between two events, such as a tab that is open."""

    name: Annotated[Name, described("What questions call the interval.")]
    start: Annotated[Names, described("The event, or events, that start it.")]
    end: Annotated[Names, described("The event, or events, that end it.")] = ()
    key: Annotated[Names, described("Attributes that a start and its end have in common.")] = ()
    closed_by: Annotated[Names, described("Events that end all of a user's open intervals, whatever the key.")] = ()
    timeout: Annotated[str | None, described("An end that comes later than this, such as 8h, does not pair.")] = None

    def __post_init__(self) -> None:
        if not self.start:
            raise ValueError("start names no event")
        if not self.end and not self.closed_by:
            raise ValueError("nothing ends this interval: give end, closed_by or both")
        if self.timeout is not None:
            duration(self.timeout)

    @property
    def events(self) -> list[str]:
        return sorted({*_listed(self.start), *_listed(self.end), *_listed(self.closed_by)})


INTERVALS: Section[tuple[Interval, ...]] = Section("interval", tuple[Interval, ...], tuple)

_ANY = Interval(name="none", start="start", end="end")

# Carrying every attribute through the pairing doubles its cost, even if the reader wants none. So questions read
# `intervals_with(attribute = 'x')`, which has the one attribute's `value` in place of `attributes`.
_VIEWS = {
    "intervals": {
        "detail": "attributes",
        "both_details": "mapUpdate(next_detail, own)",
        "detail_name": "attributes",
    },
    "intervals_with": {
        "detail": "if({attribute:String} = '', '', attributes[{attribute:String}])",
        "both_details": "if(own = '', next_detail, own)",
        "detail_name": "value",
    },
}


def read_intervals(config: Config) -> tuple[Interval, ...]:
    intervals = config.get(INTERVALS)
    if len(intervals) > MAX_INTERVALS:
        raise UsageError(f"{config.path}: there are {len(intervals)} intervals, and the limit is {MAX_INTERVALS}")
    for name, count in Counter(interval.name for interval in intervals).items():
        if count > 1:
            raise UsageError(f"{config.path}: {count} intervals are named {name!r}")
    return intervals


def define_intervals(store: Store, config: Config) -> None:
    """Bring the views in line with the configuration. The `events` view must exist."""
    intervals = read_intervals(config)
    for view, details in _VIEWS.items():
        selects = [f"SELECT * FROM (\n{_pairing(interval, details)})" for interval in intervals]
        nothing = f"SELECT * FROM (\n{_pairing(_ANY, details)}) WHERE false"
        store.define_view(view, "\nUNION ALL\n".join(selects) or nothing)


def _pairing(interval: Interval, details: Mapping[str, str]) -> str:
    """The names are quoted into the query, because a view keeps no values for its parameters."""
    events = interval.events

    def flags(names: Names) -> str:
        return literal([int(event in _listed(names)) for event in events])

    return Template(sql_beside(__file__, "pairing")).substitute(
        details,
        name=literal(interval.name),
        events=literal(events),
        starts=literal(_listed(interval.start)),
        is_start=flags(interval.start),
        is_end=flags(interval.end),
        is_closer=flags(interval.closed_by),
        key=", ".join(f"attributes[{literal(name)}]" for name in _listed(interval.key)) or "0",
        timeout=duration(interval.timeout) // timedelta(microseconds=1) if interval.timeout else _FOREVER,
    )
