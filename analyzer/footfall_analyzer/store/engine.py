"""One ClickHouse, embedded or remote, behind the few calls that Footfall makes."""

import logging
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from clickhouse_connect.driver.client import Client
from clickhouse_connect.driver.exceptions import ClickHouseError, OperationalError

from footfall_agent.errors import FootfallError, UsageError

# These log each failure before they raise it, and Footfall reports those itself.
for _name in ("clickhouse_connect", "urllib3.connectionpool"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)

type Parameters = Mapping[str, Any]
type Row = tuple[Any, ...]
type Settings = dict[str, int | str]

MAX_SECONDS = 60
MAX_MEMORY = 4 << 30
MAX_ROWS = 1_000_000
MAX_EXPORT_BYTES = 4 << 30

_EVERYONE: Settings = {
    "distributed_product_mode": "global",
    "do_not_merge_across_partitions_select_final": 1,
    "max_ast_elements": 1_000_000,
    "max_expanded_ast_elements": 5_000_000,
    "max_query_size": 64 << 20,
    "session_timezone": "UTC",
}
_READER: Settings = _EVERYONE | {
    "max_execution_time": MAX_SECONDS,
    "max_memory_usage": MAX_MEMORY,
    # Scans take less CPU with larger blocks, and with no hand-over to reading threads.
    "local_filesystem_read_method": "pread",
    "max_block_size": 1 << 18,
    "preferred_block_size_bytes": 16 << 20,
}

# The engine's codes for faults that pass: a time-out, no memory, a full disk, too much at once, a shard that is away.
_PASSING = frozenset({3, 32, 75, 159, 202, 203, 209, 210, 236, 241, 242, 243, 252, 279, 319, 394, 519})


class Role(Enum):
    """Who a query runs for. Each role has clients of its own, because a read-only client cannot change settings."""

    OWNER = auto()
    ANALYST = auto()
    EXPORTER = auto()


_SETTINGS: dict[Role, Settings] = {
    Role.OWNER: {
        **_EVERYONE,
        "async_insert": 0,
        "distributed_foreground_insert": 1,
        "max_partitions_per_insert_block": 0,
        "mutations_sync": 2,
        "optimize_on_insert": 0,  # It more than doubles the cost of an insert, and FINAL hides the same duplicates.
    },
    Role.ANALYST: {**_READER, "max_result_rows": MAX_ROWS, "readonly": 1},
    Role.EXPORTER: {**_READER, "max_result_bytes": MAX_EXPORT_BYTES, "readonly": 1},
}


class StoreError(FootfallError):
    """The engine refused a query."""


class StoreUnavailable(StoreError):
    """The store cannot do this now, but the same call may succeed later."""


@dataclass(frozen=True, slots=True)
class Result:
    columns: tuple[str, ...]
    rows: list[Row]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class Engine:
    """An engine reached through clickhouse-connect, whose clients serve one thread at a time."""

    def __init__(self, connect: Callable[[Settings], Client]) -> None:
        self._connect = connect
        self._idle: defaultdict[Role, list[Client]] = defaultdict(list)
        self._busy = 0
        self._closed = False
        self._changed = threading.Condition()

    def query(self, sql: str, parameters: Parameters | None = None, role: Role = Role.OWNER) -> Result:
        with self._client(role) as client:
            result = client.query(sql, _bound(parameters), tz_mode="aware")
            return Result(tuple(result.column_names), [tuple(row) for row in result.result_rows])

    def export(self, sql: str, format: str, parameters: Parameters | None = None, role: Role = Role.OWNER) -> bytes:
        with self._client(role) as client:
            return client.raw_query(sql, _bound(parameters), fmt=format)

    def execute(self, sql: str, parameters: Parameters | None = None) -> None:
        with self._client(Role.OWNER) as client:
            client.command(sql, _bound(parameters))

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        if rows:
            with self._client(Role.OWNER) as client:
                client.insert(table, rows, list(columns))

    def load(self, table: str, columns: Sequence[str], native: bytes) -> None:
        if native:
            with self._client(Role.OWNER) as client:
                client.raw_insert(table, columns, native, fmt="Native")

    def call(self, method: str, *arguments: object) -> Any:
        return getattr(self, method)(*arguments)

    def close(self) -> None:
        """Wait for the calls under way, and let go."""
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._busy)
            while self._idle:
                for client in self._idle.popitem()[1]:
                    client.close()

    @contextmanager
    def _client(self, role: Role) -> Iterator[Client]:
        with self._changed:
            if self._closed:
                raise StoreUnavailable("the store was closed")
            self._busy += 1
            client = self._idle[role].pop() if self._idle[role] else None
        try:
            client = client or self._connect(_SETTINGS[role])
            yield client
        except ClickHouseError as error:
            if client and isinstance(error, OperationalError):
                client.close()  # The next call connects again, perhaps to another server.
                client = None
            raise _translated(error) from None
        except UnicodeEncodeError:  # An argument or a variable can hold any bytes.
            raise UsageError("a name or a value is not UTF-8 text") from None
        finally:
            with self._changed:
                if client:
                    self._idle[role].append(client)
                self._busy -= 1
                self._changed.notify_all()


def _bound(parameters: Parameters | None) -> dict[str, Any] | None:
    return dict(parameters) if parameters else None


def _translated(error: ClickHouseError) -> StoreError:
    # The engine appends the whole query with its parameters filled in, and those may be private.
    message = re.sub(r"^.*?DB::\w*Exception: (chdb_\w+: )?", "", str(error), count=1, flags=re.DOTALL)
    hint = re.search(r"\. Maybe you meant: \[[^\n]*?]", message)
    message = re.split(r"[.:,]? (?:[Ii]n scope|[Ww]hile executing|Stack trace|\(version )", message)[0].strip()
    message += hint[0] if hint and hint[0] not in message else ""
    passing = isinstance(error, OperationalError) or getattr(error, "code", None) in _PASSING
    if isinstance(error, OperationalError):
        message = f"ClickHouse does not answer: {_root_cause(error)}"
    return (StoreUnavailable if passing else StoreError)(message)


def _root_cause(error: BaseException) -> str:
    """The outer exceptions repeat the request's whole URL."""
    while error.__cause__:
        error = error.__cause__
    return str(error)
