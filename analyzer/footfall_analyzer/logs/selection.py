"""The part of the logs that a run is limited to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from zoneinfo import ZoneInfo

LATEST = 84_000 * 86_400 * 1_000_000  # Late in 2199.


@dataclass(frozen=True, slots=True)
class Selection:
    """Empty means all. Times are in microseconds since 1970; `since` is inclusive and `until` exclusive."""

    logs: tuple[str, ...] = ()
    customers: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    since: int = 0
    until: int = LATEST

    @classmethod
    def of(cls, logs: Iterable[str], customers: Iterable[str], events: Iterable[str], since: str, until: str) -> Self:
        """From options as people type them."""
        first, last = 0, LATEST
        if since or until:
            from footfall_analyzer.questions.periods import Period  # Most runs have no period, and start sooner.

            period = Period.parse(since, until, ZoneInfo("UTC"))
            first = max(round(period.since.timestamp() * 1e6), first) if period.since else first
            last = min(round(period.until.timestamp() * 1e6), last) if period.until else last
        return cls(tuple(sorted({*logs})), tuple(sorted({*customers})), tuple(sorted({*events})), first, last)

    def has_event(self, name: str) -> bool:
        return not self.events or name in self.events

    def has_customer(self, name: str) -> bool:
        return not self.customers or name in self.customers


EVERYTHING = Selection()
