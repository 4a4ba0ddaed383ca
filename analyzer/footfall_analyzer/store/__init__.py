"""The store: ClickHouse, embedded in the home or on the server that FOOTFALL_CLICKHOUSE_URL names."""

import os
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Self

from footfall_agent import home as homes
from footfall_agent.pseudonyms import load_key
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store.embedded import Embedded
from footfall_analyzer.store.engine import Engine, Parameters, Result, Role, Row, StoreError, StoreUnavailable
from footfall_analyzer.store.server import Server
from footfall_analyzer.store.tables import Tables

__all__ = ["Parameters", "Result", "Role", "Row", "Store", "StoreError", "StoreUnavailable", "open_store"]


class Store(Tables):
    """Safe to share between threads, and to have open in several processes at once."""

    def __init__(self, home: Path, url: str | None = None) -> None:
        homes.create(str(home))
        self.home = home
        self.is_embedded = not url
        self._backend = Server(url) if url else Embedded(home / "store")
        super().__init__(self._backend.call)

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

    @property
    def shards(self) -> list[Tables]:
        """The databases that hold the rows: on a cluster one for each server, and otherwise the store itself."""
        return [Tables(shard.call) for shard in self._backend.shards] or [self]

    def tables(self) -> dict[str, list[str]]:
        """The tables that hold data, each with its columns."""
        return dict(self.shards[0].query(sql_beside(__file__, "tables")).rows)

    def define_view(self, name: str, select: str) -> None:
        """Make or replace a view that follows from configuration. It costs one look-up when nothing has changed."""
        view = {"name": name, "digest": sha256(select.encode()).hexdigest()}
        if not self.query(
            "SELECT 1 FROM system.tables"
            " WHERE database = currentDatabase() AND name = {name:String} AND comment = {digest:String}",
            view,
        ).rows:
            for server in [Tables(front.call) for front in self._backend.fronts] or [self]:
                server.execute(f"CREATE OR REPLACE VIEW {name} AS (\n{select}\n) COMMENT '{view['digest']}'")

    def close(self) -> None:
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_store(home: Path | None = None) -> Store:
    """The store that the environment names."""
    return Store(home or Path(homes.locate()), os.environ.get("FOOTFALL_CLICKHOUSE_URL"))
