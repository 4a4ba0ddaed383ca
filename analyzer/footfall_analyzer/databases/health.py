"""How the latest pulls went."""

from dataclasses import dataclass
from datetime import datetime

from footfall_analyzer.databases.declared import DATABASES
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Health:
    """One query at one customer. Without a customer, it is a shared database or a search that failed."""

    database: str
    query: str
    customer: str
    tried: datetime
    error: str
    """Of the latest try. Answers then still rest on the snapshot from `succeeded`."""
    succeeded: datetime | None
    rows: int
    duration_ms: float


def pull_health(workspace: Workspace) -> list[Health]:
    """For the queries that footfall.toml still has, with the failures first."""
    databases = workspace.config.get(DATABASES)
    declared = [(database.name, query.name) for database in databases for query in database.query]
    declared += [(database.name, "") for database in databases if database.servers]
    return [Health(*row) for row in workspace.store.query(sql_beside(__file__, "health"), {"declared": declared}).rows]
