"""What reports, how recently, and what was lost on the way."""

from dataclasses import dataclass
from datetime import datetime

from footfall_agent.spool.reader import Spool
from footfall_analyzer.databases.health import Health as PullHealth
from footfall_analyzer.databases.health import pull_health
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Reporter:
    """A service or a log."""

    source: str
    service: str
    customers: int
    events: int
    first_event: datetime
    last_event: datetime


@dataclass(frozen=True, slots=True)
class Measured:
    """A pointcut's feature or a log's rule. `places` counts the machines, or the files, on which it was watched."""

    source: str
    service: str
    feature: str
    places: int
    since: datetime
    until: datetime


@dataclass(frozen=True, slots=True)
class Lost:
    """`kind` is dropped (never written), rejected (unreadable) or incomplete (stored without an attribute)."""

    source: str
    service: str
    kind: str
    reason: str
    count: int
    latest: datetime
    latest_origin: str


@dataclass(frozen=True, slots=True)
class Health:
    reporters: list[Reporter]
    measured: list[Measured]
    pulls: list[PullHealth]
    losses: list[Lost]
    spool_bytes: int


def health(workspace: Workspace) -> Health:
    store = workspace.store
    return Health(
        [Reporter(*row) for row in store.query(sql_beside(__file__, "reporters")).rows],
        [Measured(*row) for row in store.query(sql_beside(__file__, "measured")).rows],
        pull_health(workspace),
        [Lost(*row) for row in store.query(sql_beside(__file__, "losses")).rows],
        Spool(store.home).size(),
    )
