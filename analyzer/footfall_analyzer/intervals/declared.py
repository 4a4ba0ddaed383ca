"""The `[[interval]]` tables of footfall.toml."""

from typing import Annotated

from msgspec import Meta, structs

from footfall_analyzer.config import Config, Name, Table, described, duration, listed, named_tables
from footfall_analyzer.customers import FEATURES, renamings

MAX_INTERVALS = 200
MAX_NAMES = 40

Names = Name | Annotated[tuple[Name, ...], Meta(max_length=MAX_NAMES)]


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


INTERVALS = named_tables("interval", tuple[Interval, ...], MAX_INTERVALS)


def read_intervals(config: Config) -> tuple[Interval, ...]:
    """With their events under the names that `events` has for them."""
    renamed = renamings(config.get(FEATURES))

    def shown(names: Names) -> tuple[str, ...]:
        return tuple(renamed.get(name, name) for name in listed(names))

    return tuple(
        structs.replace(each, start=shown(each.start), end=shown(each.end), closed_by=shown(each.closed_by))
        for each in config.get(INTERVALS)
    )
