"""The `[[database]]` tables of footfall.toml."""

import re
from typing import Annotated

from msgspec import Meta

from footfall_analyzer.config import (
    ShortName,
    Table,
    described,
    duration,
    named_tables,
    require_distinct,
)

MAX_SQL_LENGTH = 100_000
MAX_SECONDS = 86_400

Sql = Annotated[str, Meta(min_length=1, max_length=MAX_SQL_LENGTH)]


class Query(Table, frozen=True):
    """A query whose columns are settings, and optionally `user`, `name` and `customer`."""

    name: Annotated[ShortName, described("What questions call the setting.")]
    sql: Annotated[Sql, described("One SELECT. Without a column `user`, the setting is customer-wide.")]
    total: Annotated[Sql | None, described("Counts the users. Those with no row are on the default.")] = None
    separator: Annotated[ShortName | None, described("Splits a value that is a list, such as a comma.")] = None
    personal: Annotated[bool, described("Store a value only if three of the customer's users share it.")] = False


class Database(Table, frozen=True):
    """Customers' databases that have the same tables."""

    name: ShortName
    query: Annotated[tuple[Query, ...], Meta(min_length=1)]
    urls: Annotated[dict[ShortName, str], described("SQLAlchemy URLs by customer. ${VAR} reads the environment.")] = {}
    servers: Annotated[tuple[str, ...], described("URLs of servers, or SQLite folders, to search by `pattern`.")] = ()
    pattern: Annotated[
        ShortName | None, described("The names of databases on the servers, such as app_{customer}.")
    ] = None
    shared: Annotated[str | None, described("The URL of one database for many customers, told by a column.")] = None
    timeout: Annotated[str, described("How long each query may take.")] = "60s"
    parallel: Annotated[int, Meta(ge=1, le=64), described("How many databases are read at once.")] = 8

    def __post_init__(self) -> None:
        if not (self.urls or self.servers or self.shared):
            raise ValueError("say where the databases are, with urls, servers or shared")
        if self.shared and (self.urls or self.servers):
            raise ValueError("a shared database needs a table of its own, without urls or servers")
        if bool(self.servers) != bool(self.pattern):
            raise ValueError("servers and pattern go together")
        if self.pattern and self.pattern.count("{customer}") != 1:
            raise ValueError("the pattern needs {customer} once, as in app_{customer}")
        if self.seconds > MAX_SECONDS:
            raise ValueError("the timeout is longer than a day")
        require_distinct((query.name for query in self.query), "queries")

    @property
    def seconds(self) -> float:
        return duration(self.timeout).total_seconds()

    def customer_in(self, database_name: str) -> str | None:
        """The customer, if a name fits the pattern. `*` stands for any text inside one name."""
        escaped = re.escape(self.pattern or "").replace(r"\*", "[^/]*").replace(r"\{customer\}", "([^/]+)")
        found = re.fullmatch(escaped, database_name)
        return found[1] if found and database_name.isprintable() else None


DATABASES = named_tables("database", tuple[Database, ...])
