"""What was found in a stretch of a log."""

import msgspec

from footfall_analyzer.logs.pieces import Reason

MAX_LINES_NAMED = 10


class Loss(msgspec.Struct, frozen=True, array_like=True):
    count: int
    lines: tuple[int, ...]
    """The first few."""
    time: int | None
    """Of a record near the first."""

    def __add__(self, later: Loss) -> Loss:
        lines = (self.lines + later.lines)[:MAX_LINES_NAMED]
        return Loss(self.count + later.count, lines, later.time if self.time is None else self.time)


class Tally(msgspec.Struct, frozen=True, omit_defaults=True):
    """A record either gives events or is skipped. A rejected line is no record."""

    records: int = 0
    events: int = 0
    skipped: int = 0
    losses: dict[Reason, Loss] = {}
    span: tuple[int, int] | None = None
    """The earliest and the latest time that was read, in microseconds."""
    customers: frozenset[str] = frozenset()
    """Those that lines have named."""

    @property
    def rejected(self) -> int:
        return sum(loss.count for loss in self.losses.values())

    def __add__(self, later: Tally) -> Tally:
        both = {reason: loss + later.losses[reason] for reason, loss in self.losses.items() if reason in later.losses}
        times = [*(self.span or ()), *(later.span or ())]
        return Tally(
            self.records + later.records,
            self.events + later.events,
            self.skipped + later.skipped,
            self.losses | later.losses | both,
            (min(times), max(times)) if times else None,
            self.customers | later.customers,
        )
