"""The `[[interval]]` tables of footfall.toml."""

from collections import Counter
from typing import Annotated

from msgspec import Meta

from footfall_agent.errors import UsageError
from footfall_analyzer.config import Config, Section, Table, described, duration

MAX_INTERVALS = 200
MAX_NAMES = 40

Name = Annotated[str, Meta(min_length=1)]
Names = Name | Annotated[tuple[Name, ...], Meta(max_length=MAX_NAMES)]


def listed(names: Names) -> tuple[str, ...]:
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
        return sorted({*listed(self.start), *listed(self.end), *listed(self.closed_by)})


INTERVALS: Section[tuple[Interval, ...]] = Section("interval", tuple[Interval, ...], tuple)


def read_intervals(config: Config) -> tuple[Interval, ...]:
    intervals = config.get(INTERVALS)
    if len(intervals) > MAX_INTERVALS:
        raise UsageError(f"{config.path}: there are {len(intervals)} intervals, and the limit is {MAX_INTERVALS}")
    for name, count in Counter(interval.name for interval in intervals).items():
        if count > 1:
            raise UsageError(f"{config.path}: {count} intervals are named {name!r}")
    return intervals
