"""Keeps erased events from coming back when an old file is read again, or a spool arrives late."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from footfall_analyzer.store import Parameters, Store

_LIST = "SELECT cityHash64(customer, person), toUnixTimestamp64Micro(before) FROM erasures FINAL WHERE before > 0"
_OF_CUSTOMERS = "SELECT customer, before FROM erasures FINAL WHERE person = 0 AND before > 0"
_NEVER = datetime.min.replace(tzinfo=UTC)
_BEFORE = (
    "transform(cityHash64(%s, toUInt64(%s)), {erased:Array(UInt64)}, {erased_before:Array(Int64)}, toInt64(-1e18))"
)


@dataclass(frozen=True, slots=True)
class Erasures:
    """They travel as parameters, because the engine that runs a batch may not be the one that holds the tables."""

    parameters: Parameters

    def without(self, select: str, columns: Collection[str]) -> str:
        if not self.parameters:
            return select
        customers = ["''", *{"customer"}.intersection(columns)]
        people = ["0", *{"person"}.intersection(columns)]
        limits = ", ".join(_BEFORE % (customer, person) for customer in customers for person in people)
        return f"SELECT * FROM (\n{select}\n) WHERE toUnixTimestamp64Micro(toDateTime64(time, 6)) >= greatest({limits})"


def erasures(store: Store) -> Erasures:
    rows = store.query(_LIST).rows
    return Erasures({"erased": [key for key, _ in rows], "erased_before": [time for _, time in rows]} if rows else {})


def horizons(store: Store) -> Callable[[str], datetime]:
    """For a customer, the time before which all was erased, by `forget` or by retention."""
    erased: dict[str, datetime] = dict(store.query(_OF_CUSTOMERS).rows)
    return lambda customer: max(erased.get("", _NEVER), erased.get(customer, _NEVER))
