"""Runs queries on one database."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from footfall_analyzer.databases.addresses import Address
from footfall_analyzer.databases.failures import PullError, explained
from footfall_analyzer.databases.statements import one_select

MAX_ROWS = 2_000_000
_ROWS_AT_ONCE = 5_000


@dataclass(frozen=True, slots=True)
class Rows:
    columns: tuple[str, ...]
    rows: deque[tuple[Any, ...]]

    def taken(self) -> Iterator[tuple[Any, ...]]:
        """Each row once, letting go of it, since what is made from the rows needs as much memory again."""
        while self.rows:
            yield self.rows.popleft()


@dataclass(frozen=True, slots=True)
class Reader:
    address: Address
    connection: Connection
    seconds: float

    @property
    def is_cut(self) -> bool:
        return self.connection.invalidated

    def read(self, *queries: str) -> list[Rows]:
        """Run queries in one read-only transaction, which has the time limit."""
        dialect = self.address.dialect
        selects = [one_select(sql, dialect) for sql in queries]
        deadline = time.monotonic() + self.seconds
        try:
            with self._watched():
                dialect.begin(self.connection, self.seconds)
                return [self._rows(sql, deadline) for sql in selects]
        except PullError:
            raise
        except Exception as error:  # Drivers let errors of any class through when a value cannot be converted.
            if time.monotonic() >= deadline:
                raise self._too_slow() from None
            raise explained(error, self.address.url, " ".join(queries)) from None
        finally:
            try:
                self.connection.rollback()
            except SQLAlchemyError:
                self.connection.invalidate()

    def _rows(self, sql: str, deadline: float) -> Rows:
        rows: deque[tuple[Any, ...]] = deque()
        with self.connection.exec_driver_sql(sql, execution_options={"yield_per": _ROWS_AT_ONCE}) as result:
            columns = tuple(result.keys())
            while part := result.fetchmany(_ROWS_AT_ONCE):
                rows += map(tuple, part)
                if len(rows) > MAX_ROWS:
                    raise PullError(f"the query gives more than {MAX_ROWS:,} rows")
                if time.monotonic() > deadline:
                    raise self._too_slow()
        return Rows(columns, rows)

    def _too_slow(self) -> PullError:
        return PullError(f"no answer within {self.seconds:g} s; `timeout` sets the limit")

    @contextmanager
    def _watched(self) -> Iterator[None]:
        dialect = self.address.dialect
        driver_connection = self.connection.connection.driver_connection
        watchdog = threading.Timer(self.seconds + dialect.grace, dialect.interrupt, [driver_connection])
        watchdog.daemon = True
        watchdog.start()
        try:
            yield
        finally:
            watchdog.cancel()
            watchdog.join()


@contextmanager
def opened(address: Address, seconds: float) -> Iterator[Reader]:
    try:
        connection = address.dialect.engine(address.url, seconds).connect()
    except PullError:
        raise
    except ImportError:
        raise PullError(f"the driver is missing: pip install 'footfall[{address.dialect.extra}]'") from None
    except Exception as error:  # A wrong option in the URL is a TypeError or a ValueError in the driver.
        raise PullError(f"cannot connect to {address}: {explained(error, address.url)}") from None
    with connection:
        yield Reader(address, connection, seconds)
