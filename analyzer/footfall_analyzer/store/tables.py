"""The calls that read and write one database, wherever its engine runs."""

from collections.abc import Callable, Sequence
from typing import Any

from footfall_analyzer.store.engine import Parameters, Result, Role, Row


class Tables:
    """A call that changes data is durable when it returns. It may be repeated, so it must be harmless to repeat."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def query(self, sql: str, parameters: Parameters | None = None, role: Role = Role.OWNER) -> Result:
        """The rows of a query, with times in UTC."""
        result: Result = self._call("query", sql, parameters, role)
        return result

    def export(self, sql: str, format: str, parameters: Parameters | None = None, role: Role = Role.OWNER) -> bytes:
        """The rows of a query in one of ClickHouse's formats."""
        data: bytes = self._call("export", sql, format, parameters, role)
        return data

    def execute(self, sql: str, parameters: Parameters | None = None) -> None:
        self._call("execute", sql, parameters)

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        """Store rows. They may pass through a temporary file, so they must name nobody."""
        self._call("insert", table, columns, rows)

    def load(self, table: str, columns: Sequence[str], native: bytes) -> None:
        """Like `insert`, for rows in ClickHouse's Native format."""
        self._call("load", table, columns, native)
