"""The store: ClickHouse, embedded in the home or on the server that FOOTFALL_CLICKHOUSE_URL names."""

import os
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Self

from footfall_agent import home as homes
from footfall_agent.pseudonyms import load_key
from footfall_analyzer.store.embedded import Embedded
from footfall_analyzer.store.engine import Engine, Parameters, Result, Role, Row, StoreError, StoreUnavailable
from footfall_analyzer.store.server import Server

__all__ = ["Parameters", "Result", "Role", "Row", "Store", "StoreError", "StoreUnavailable", "open_store"]


class Store:
    """Safe to share between threads, and to have open in several processes at once.

    A call that changes data is durable when it returns. It may be repeated, so it must be harmless to repeat.
    """

    def __init__(self, home: Path, url: str | None = None) -> None:
        homes.create(str(home))
        self.home = home
        self._backend = Server(url) if url else Embedded(home / "store")

    @cached_property
    def key(self) -> bytes:
        return load_key(str(self.home))

    @property
    def local(self) -> Engine:
        """An engine in this process, for work on raw input and the key. It holds the tables only if `is_local`."""
        return self._backend.local

    @property
    def is_local(self) -> bool:
        return self._backend.is_local

    def query(self, sql: str, parameters: Parameters | None = None, role: Role = Role.OWNER) -> Result:
        """The rows of a query, with times in UTC."""
        result: Result = self._backend.call("query", sql, parameters, role)
        return result

    def export(self, sql: str, format: str, parameters: Parameters | None = None, role: Role = Role.OWNER) -> bytes:
        """The rows of a query in one of ClickHouse's formats."""
        data: bytes = self._backend.call("export", sql, format, parameters, role)
        return data

    def execute(self, sql: str, parameters: Parameters | None = None) -> None:
        self._backend.call("execute", sql, parameters)

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        """Store rows. They may pass through a temporary file, so they must name nobody."""
        self._backend.call("insert", table, columns, rows)

    def load(self, table: str, columns: Sequence[str], native: bytes) -> None:
        """Like `insert`, for rows in ClickHouse's Native format."""
        self._backend.call("load", table, columns, native)

    def define_view(self, name: str, select: str) -> None:
        """Make or replace a view that follows from configuration. It costs one look-up when nothing has changed."""
        view = {"name": name, "digest": sha256(select.encode()).hexdigest()}
        if not self.query(
            "SELECT 1 FROM system.tables"
            " WHERE database = currentDatabase() AND name = {name:String} AND comment = {digest:String}",
            view,
        ).rows:
            self.execute(f"CREATE OR REPLACE VIEW {name} AS (\n{select}\n) COMMENT '{view['digest']}'")

    def close(self) -> None:
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_store(home: Path | None = None) -> Store:
    """The store that the environment names."""
    return Store(home or Path(homes.locate()), os.environ.get("FOOTFALL_CLICKHOUSE_URL"))
