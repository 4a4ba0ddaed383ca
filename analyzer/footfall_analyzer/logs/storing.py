"""Writes what was read from logs: events, what was measured and what was lost."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from string import Template

import pyarrow as pa

from footfall_analyzer.events.losses import LossRow, write_losses
from footfall_analyzer.events.measurements import Measurement, write_measurements
from footfall_analyzer.events.writer import Batch, write
from footfall_analyzer.logs.columns import distinct, spread
from footfall_analyzer.logs.config import RESERVED, Log, Rule
from footfall_analyzer.logs.memory import MemoryFile
from footfall_analyzer.logs.pieces import Source
from footfall_analyzer.logs.selection import EVERYTHING, Selection
from footfall_analyzer.logs.tally import Tally
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store

_COLUMNS = (
    *("name", "time", "id", "source", "service", "customer", "user", "duration_ms", "error", "attributes"),
    *("origin", "stream", "position"),
)
_PARSED = (
    "rule UInt16, time Int64, line UInt64, stream UInt64, path LowCardinality(String), customer LowCardinality(String),"
    " user String, found Array(String)"
)
_BROWSER = ("browser", "browser_version", "os", "bot")
_DURATION = "if(toFloat64OrNull(attributes['duration_ms']) AS ms BETWEEN 0 AND 1e15, ms, NULL)"
# Only a class's name is an error, since a message could say anything.
_ERROR = r"extract(attributes['error'], '^(?:[\\w$]+\\.)*([A-Z][\\w$]*)$')"


def store_events(store: Store, log: Log, events: pa.Table, source: str, safe: Collection[str]) -> None:
    if not len(events):
        return
    shared = {f"shared_{index}": group for index, group in enumerate(log.shared_groups)}
    if "user_agent" in log.all_groups:
        events = _with_browsers(events)
        shared |= {name: name for name in _BROWSER if name not in log.groups}
    select = Template(sql_beside(__file__, "events")).substitute(
        values=f"arrayConcat([{', '.join(shared)}], found)",
        duration_ms=_DURATION if "duration_ms" in log.all_groups else "NULL",
        error=_ERROR if "error" in log.all_groups else "toLowCardinality('')",
    )
    names = [rule.name for rule in log.event]
    parameters = {
        "names": names,
        "twins": [names[:index].count(name) for index, name in enumerate(names)],
        "keys": [_keys(shared.values(), rule) for rule in log.event],
        "source": source,
        "service": log.service or log.name,
        "structure": _PARSED + "".join(f", {column} String" for column in shared),
    }
    with MemoryFile.of_table(events.unify_dictionaries()) as memory, memory.shared() as path:
        write(store, Batch(select, _COLUMNS, {**parameters, "events": path}), safe)


def _keys(shared: Iterable[str], rule: Rule) -> list[str]:
    """The attribute that each of an event's values becomes, if any. A rule's group overrides the line's."""
    keys = ["" if group in rule.slots else group for group in shared] + rule.slots
    return ["" if key in RESERVED or key in keys[index + 1 :] else key for index, key in enumerate(keys)]


def _with_browsers(events: pa.Table) -> pa.Table:
    from footfall_analyzer.useragents import describe_user_agent  # Most logs have no need to load its rules.

    agents, indices = distinct(events["user_agent"])
    described = list(map(describe_user_agent, agents))
    for name in _BROWSER:
        events = events.append_column(name, spread([each.get(name, "") for each in described], indices))
    return events.drop_columns(["user_agent"])


def store_losses(store: Store, log: Log, tallies: Iterable[tuple[Source, Tally]], source: str) -> None:
    rows = [
        LossRow(
            source=source,
            service=log.service or log.name,
            customer=place.customer,
            reason=str(reason),
            origin=f"{place.name}:{loss.lines[0]}",
            id=place.stream,
            time=datetime.now(UTC) if loss.time is None else moment(loss.time),
            count=loss.count,
        )
        for place, tally in tallies
        for reason, loss in tally.losses.items()
    ]
    write_losses(store, rows)


def store_measurements(
    store: Store, log: Log, tallies: Iterable[tuple[Source, Tally]], source: str, selection: Selection = EVERYTHING
) -> None:
    """Every rule was watched from a stream's first record to its last, whether or not it matched."""
    features = {rule.name for rule in log.event if selection.has_event(rule.name)}
    rows: list[Measurement] = []
    for place, tally in tallies:
        if tally.span and (since := max(tally.span[0], selection.since)) <= (
            until := min(tally.span[1], selection.until)
        ):
            customers = {*tally.customers, place.customer} - {""} if "customer" in log.all_groups else {place.customer}
            span = measured_in(place.stream), moment(since), moment(until)
            rows += [
                Measurement(source, log.service or log.name, customer, feature, *span)
                for customer in filter(selection.has_customer, customers)
                for feature in features
            ]
    write_measurements(store, rows)


def measured_in(stream: int) -> str:
    """The `origin` of a stream's measurements. A path would not do, since a rename must not add to them."""
    return f"stream {stream}"


def moment(time: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=time)
