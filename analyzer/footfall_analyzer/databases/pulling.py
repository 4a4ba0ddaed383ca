"""Pulls settings from many databases at once. One that fails costs only itself."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed

from footfall_analyzer.config import PRIVACY
from footfall_analyzer.customers import read_directory
from footfall_analyzer.databases.choosing import Choice
from footfall_analyzer.databases.declared import Database, Query
from footfall_analyzer.databases.failures import PullError
from footfall_analyzer.databases.reading import Reader, opened
from footfall_analyzer.databases.snapshots import snapshots_from
from footfall_analyzer.databases.sources import Source, find_sources
from footfall_analyzer.databases.storing import ROWS_PER_WRITE, Occasion, Outcome, Pulled, store_pulled
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.workspace import Workspace

_SECONDS_PER_WRITE = 5


def pull(workspace: Workspace, choice: Choice | None = None, occasion: Occasion | None = None) -> list[Outcome]:
    """Take a snapshot of each chosen query at each chosen customer. A failure is an outcome with an error."""
    choice, occasion = choice or Choice(), occasion or Occasion()
    databases, wanted = choice.databases_in(workspace.config), wanted_by(workspace, choice)
    safe = workspace.config.get(PRIVACY).safe
    outcomes: list[Outcome] = []
    waiting: list[Pulled] = []
    rows, written = 0, time.monotonic()
    for database in databases:
        for pulled in _from_all(workspace, database, wanted):
            waiting += pulled
            outcomes += (outcome for outcome, _ in pulled)
            rows += sum(outcome.rows for outcome, _ in pulled)
            if rows >= ROWS_PER_WRITE or time.monotonic() - written > _SECONDS_PER_WRITE:
                store_pulled(workspace.store, waiting, occasion, safe)
                waiting, rows, written = [], 0, time.monotonic()
    store_pulled(workspace.store, waiting, occasion, safe)
    told = (outcome for outcome in outcomes if outcome.customer or outcome.error)
    return sorted(told, key=lambda outcome: (outcome.database, outcome.customer, outcome.query))


def failures(outcomes: Iterable[Outcome]) -> list[str]:
    """A line for each customer and cause."""
    queries = defaultdict(list)
    for outcome in outcomes:
        if outcome.error:
            queries[outcome.database, outcome.customer, outcome.error].append(outcome.query)
    lines = []
    for (database, customer, error), names in queries.items():
        place = [database, customer and f"customer {customer}", names[0] and f"query {' and '.join(names)}"]
        lines.append(f"{', '.join(filter(None, place))}: {error}")
    return lines


def wanted_by(workspace: Workspace, choice: Choice) -> Callable[[str], bool]:
    """Whether a customer, under any of its names, is chosen."""
    directory = read_directory(workspace.store)
    groups = (directory.members(directory.group(group)) for group in choice.groups)
    chosen = set(map(directory.canonical, choice.customers)).union(*groups)
    return lambda customer: (
        (name := directory.canonical(customer)) not in choice.without and (not chosen or name in chosen)
    )


def _from_all(workspace: Workspace, database: Database, wanted: Callable[[str], bool]) -> Iterator[list[Pulled]]:
    found = find_sources(database, workspace.config.folder, wanted)
    if database.servers:
        yield [(Outcome(database.name, "", "", "; ".join(found.faults)), None)]
    earlier = _pulled_before(workspace, database) if database.shared else []
    pool = ThreadPoolExecutor(database.parallel, "pull")
    try:
        for done in as_completed(pool.submit(_from_one, database, source, earlier) for source in found.sources):
            yield [each for each in done.result() if not each[0].customer or wanted(each[0].customer)]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _pulled_before(workspace: Workspace, database: Database) -> list[str]:
    rows = workspace.store.query(sql_beside(__file__, "earlier"), {"database": database.name}).rows
    return [customer for (customer,) in rows]


def _from_one(database: Database, source: Source, earlier: list[str]) -> list[Pulled]:
    pulled: list[Pulled] = []
    queries = list(database.query)
    try:
        if isinstance(source.address, PullError):
            raise source.address
        while queries:
            with opened(source.address, database.seconds) as reader:
                while queries and not reader.is_cut:
                    pulled += _query(database, queries.pop(0), source.customer, reader, earlier)
    except PullError as error:
        pulled += [(Outcome(database.name, query.name, source.customer, str(error)), None) for query in queries]
    return pulled


def _query(database: Database, query: Query, customer: str, reader: Reader, earlier: list[str]) -> list[Pulled]:
    started = time.monotonic()

    def outcome(customer: str, error: str = "", rows: int = 0, nameless: int = 0) -> Outcome:
        elapsed = round((time.monotonic() - started) * 1000, 1)
        return Outcome(database.name, query.name, customer, error, elapsed, rows, nameless)

    try:
        result, *totals = reader.read(query.sql, *filter(None, [query.total]))
        snapshots = snapshots_from(query, result, totals[0] if totals else None, customer)
    except PullError as error:
        return [(outcome(customer, str(error)), None)]
    # In a shared database, a customer whose last row is gone gets an empty snapshot, or the old one would stand.
    owners = [customer] if customer else {*snapshots, *earlier}
    pulled: list[Pulled] = [] if customer else [(outcome(""), None)]
    for owner in owners:
        snapshot = snapshots[owner]
        pulled.append((outcome(owner, "", len(snapshot.settings), snapshot.nameless), snapshot))
    return pulled
