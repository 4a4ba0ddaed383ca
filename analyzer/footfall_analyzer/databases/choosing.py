"""Which databases, queries and customers a command is about."""

from collections.abc import Collection
from dataclasses import dataclass

from msgspec import structs

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.config import Config
from footfall_analyzer.databases.declared import DATABASES, Database


@dataclass(frozen=True, slots=True)
class Choice:
    """What is left empty means all."""

    databases: Collection[str] = ()
    queries: Collection[str] = ()
    customers: Collection[str] = ()
    groups: Collection[str] = ()
    without: Collection[str] = ()
    """Customers to skip."""

    def databases_in(self, config: Config) -> list[Database]:
        """With only the chosen queries."""
        declared = config.get(DATABASES)
        if not declared:
            raise UsageError(f"{config.path}: there is no [[database]] table")
        _check("database", self.databases, {database.name for database in declared})
        named = [database for database in declared if not self.databases or database.name in self.databases]
        _check("query", self.queries, {query.name for database in named for query in database.query})
        return [
            structs.replace(database, query=queries)
            for database in named
            if (queries := tuple(query for query in database.query if not self.queries or query.name in self.queries))
        ]


def _check(kind: str, names: Collection[str], known: set[str]) -> None:
    for name in sorted(set(names) - known):
        raise UsageError(f"there is no {kind} {name!r}{suggestion(name, sorted(known))}")
