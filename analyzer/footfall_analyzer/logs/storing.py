"""Writes what was read from logs: events, what was measured and what was lost."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from string import Template

import numpy as np
import pyarrow as pa

from footfall_analyzer.events.writer import Batch, write
from footfall_analyzer.logs.columns import distinct, from_numbers, serialised
from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.pieces import Source
from footfall_analyzer.logs.selection import EVERYTHING, Selection
from footfall_analyzer.logs.tally import Tally
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Row, Store

_COLUMNS = (
    "name",
    "time",
    "id",
    "source",
    "service",
    "customer",
    "user",
    "duration_ms",
    "error",
    "attributes",
    "origin",
    "stream",
    "position",
)
_LOSSES = ("source", "service", "customer", "kind", "reason", "origin", "id", "time", "count")
_MEASUREMENTS = ("source", "service", "customer", "feature", "origin", "since", "until")

_DURATION = "if(toFloat64OrNull(parsed.attributes['duration_ms']) AS ms BETWEEN 0 AND 1e15, ms, NULL)"
# Only a class's name is an error, since a message could say anything.
_ERROR = r"extract(parsed.attributes['error'], '^(?:[\\w$]+\\.)*([A-Z][\\w$]*)$')"
_WITH_BROWSER = "mapUpdate(mapFromArrays({keys:Array(Array(String))}[user_agent + 1], {values:Array(Array(String))}[user_agent + 1]), parsed.attributes)"


def store_events(store: Store, log: Log, events: pa.Table, source: str, safe: Collection[str]) -> None:
    if not len(events):
        return
    names = [rule.name for rule in log.event]
    events, browsers = _with_browsers(events)
    select = Template(sql_beside(__file__, "events")).substitute(
        duration_ms=_DURATION if "duration_ms" in log.all_groups else "NULL",
        error=_ERROR if "error" in log.all_groups else "''",
        attributes=_WITH_BROWSER if any(browsers) else "parsed.attributes",
    )
    parameters = {
        "names": names,
        "twins": [names[:index].count(name) for index, name in enumerate(names)],
        "source": source,
        "service": log.service or log.name,
        "keys": [[key for key, _ in browser] for browser in browsers],
        "values": [[value for _, value in browser] for browser in browsers],
    }
    write(store, Batch(select, _COLUMNS, parameters, memoryview(serialised(events))), safe)


def _with_browsers(events: pa.Table) -> tuple[pa.Table, list[tuple[tuple[str, str], ...]]]:
    """The events with an index in place of each user agent, and the attributes that the indices stand for."""
    agents, indices = distinct(events["user_agent"])
    browsers: dict[tuple[tuple[str, str], ...], int] = {(): 0}
    if any(agents):
        from footfall_analyzer.useragents import describe_user_agent  # Most logs have no need to load the rules.

        described = [browsers.setdefault(tuple(describe_user_agent(agent).items()), len(browsers)) for agent in agents]
        indices = np.array(described)[indices]
    place = events.column_names.index("user_agent")
    return events.set_column(place, "user_agent", from_numbers(indices)), list(browsers)


def store_losses(store: Store, log: Log, tallies: Iterable[tuple[Source, Tally]], source: str) -> None:
    rows: list[Row] = []
    for place, tally in tallies:
        for reason, loss in tally.losses.items():
            time = moment(loss.time) if loss.time is not None else datetime.now(UTC)
            origin = f"{place.name}:{loss.lines[0]}"
            rows.append(
                (
                    source,
                    log.service or log.name,
                    place.customer,
                    "rejected",
                    str(reason),
                    origin,
                    place.stream,
                    time,
                    loss.count,
                )
            )
    if rows:
        store.insert("losses", _LOSSES, rows)


def store_measurements(
    store: Store, log: Log, tallies: Iterable[tuple[Source, Tally]], source: str, selection: Selection = EVERYTHING
) -> None:
    """Every rule was watched from a stream's first record to its last, whether or not it matched."""
    features = {rule.name for rule in log.event if rule.name in (selection.events or [rule.name])}
    rows: list[Row] = []
    for place, tally in tallies:
        if tally.span and (since := max(tally.span[0], selection.since)) <= (
            until := min(tally.span[1], selection.until)
        ):
            # An empty customer would mean that all were measured.
            customers = {*tally.customers, place.customer} - {""} if "customer" in log.all_groups else {place.customer}
            span = measured_in(place.stream), moment(since), moment(until)
            rows += [
                (source, log.service or log.name, customer, feature, *span)
                for customer in customers
                for feature in features
            ]
    if rows:
        store.insert("measurements", _MEASUREMENTS, rows)


def measured_in(stream: int) -> str:
    """The `origin` of a stream's measurements. A path would not do, since a rename must not add to them."""
    return f"stream {stream}"


def moment(time: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=time)
