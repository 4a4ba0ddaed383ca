"""How each kind of database is opened: read-only, and within a time limit."""

import math
import os
import socket
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine

from footfall_analyzer.databases.failures import PullError

MAX_CONNECT_SECONDS = 10
GRACE_SECONDS = 2
"""How long a server gets to stop a query by itself, before the connection is cut."""


class Dialect:
    driver: str
    extra: str
    grammar: str
    """Its name in sqlglot."""
    enforces_read_only = True
    listing = ""
    """A query for the names of the databases on a server."""
    grace: float = GRACE_SECONDS

    def engine(self, url: URL, seconds: float) -> Engine:
        options = self.options(math.ceil(min(seconds, MAX_CONNECT_SECONDS)), math.ceil(seconds))
        # With no parameters, drivers leave the % and : in a query alone.
        execution = {"no_parameters": True}
        own = {name: value for name, value in options.items() if name not in url.query}
        return create_engine(url, poolclass=NullPool, connect_args=own, execution_options=execution)

    def options(self, connect_seconds: int, query_seconds: int) -> dict[str, Any]:
        return {}

    def begin(self, connection: Connection, seconds: float) -> None:
        """Start a transaction in which a query and its total see the same data. It is never committed."""

    def interrupt(self, driver_connection: Any) -> None:
        """Stop a query from another thread, where the driver has no time limit of its own."""


class SQLite(Dialect):
    driver, extra, grammar = "sqlite", "", "sqlite"
    grace = 0

    def engine(self, url: URL, seconds: float) -> Engine:
        path = Path(url.database or "")
        if not path.is_file():
            raise PullError(f"there is no file {path}")

        def connect() -> sqlite3.Connection:
            return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=seconds)

        return create_engine("sqlite://", poolclass=NullPool, creator=connect)

    def begin(self, connection: Connection, seconds: float) -> None:
        connection.exec_driver_sql("BEGIN")

    def interrupt(self, driver_connection: Any) -> None:
        driver_connection.interrupt()


class PostgreSQL(Dialect):
    driver, extra, grammar = "postgresql+psycopg", "postgresql", "postgres"
    listing = "SELECT datname FROM pg_database WHERE datallowconn AND NOT datistemplate AND datname != 'postgres'"

    def options(self, connect_seconds: int, query_seconds: int) -> dict[str, Any]:
        return {"connect_timeout": connect_seconds, "application_name": "footfall", "client_encoding": "utf8"}

    def begin(self, connection: Connection, seconds: float) -> None:
        # Only for the transaction: behind a pooler, the session goes on to serve the application.
        connection.exec_driver_sql(
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;"
            f" SET LOCAL statement_timeout = {math.ceil(seconds * 1000)}; SET LOCAL TimeZone = 'UTC'"
        )

    def interrupt(self, driver_connection: Any) -> None:
        with suppress(OSError), socket.socket(fileno=os.dup(driver_connection.fileno())) as line:
            line.shutdown(socket.SHUT_RDWR)


class MySQL(Dialect):
    driver, extra, grammar = "mysql+pymysql", "mysql", "mysql"
    listing = (
        "SELECT schema_name FROM information_schema.schemata"
        " WHERE schema_name NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"
    )

    def options(self, connect_seconds: int, query_seconds: int) -> dict[str, Any]:
        wait = query_seconds + GRACE_SECONDS
        return {"connect_timeout": connect_seconds, "read_timeout": wait, "write_timeout": wait}

    def begin(self, connection: Connection, seconds: float) -> None:
        is_mariadb = getattr(connection.dialect, "is_mariadb", False)
        limit = f"max_statement_time = {seconds}" if is_mariadb else f"max_execution_time = {math.ceil(seconds * 1000)}"
        connection.exec_driver_sql(f"SET SESSION {limit}")
        connection.exec_driver_sql("START TRANSACTION READ ONLY")


class SQLServer(Dialect):
    driver, extra, grammar = "mssql+pymssql", "mssql", "tsql"
    enforces_read_only = False
    listing = "SELECT name FROM sys.databases WHERE database_id > 4 AND state = 0"

    def options(self, connect_seconds: int, query_seconds: int) -> dict[str, Any]:
        return {"login_timeout": connect_seconds, "timeout": query_seconds, "appname": "footfall"}


DIALECTS: dict[str, Dialect] = {
    "sqlite": SQLite(),
    **dict.fromkeys(["postgresql", "postgres"], PostgreSQL()),
    **dict.fromkeys(["mysql", "mariadb"], MySQL()),
    "mssql": SQLServer(),
}
