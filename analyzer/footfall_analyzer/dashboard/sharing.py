"""Lets requests that are under way together share the queries that they have in common.

A page's panels each need the basis of the same period, which on a large store costs as much as their answers. A request
only gets the result of a query that began after it arrived, so no answer is older than its request.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from footfall_analyzer.store import Parameters, Result, Role, Store


class Sharing:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._readers: set[_Reader] = set()

    @contextmanager
    def view_of(self, store: Store) -> Iterator[Store]:
        """The store, for the length of one request."""
        reader = _Reader(store, self)
        with self._lock:
            self._readers.add(reader)
        try:
            yield reader
        finally:
            with self._lock:
                self._readers.remove(reader)

    def result_for(self, reader: _Reader, sql: str) -> Result:
        own: Future[Result] = Future()
        with self._lock:
            if sql not in reader.begun:
                for each in self._readers:
                    each.begun.setdefault(sql, own)
        if reader.begun[sql] is own:
            try:
                own.set_result(reader.store.query(sql, None, Role.ANALYST))
            except BaseException as error:
                own.set_exception(error)
        return reader.begun[sql].result()


class _Reader(Store):
    def __init__(self, store: Store, sharing: Sharing) -> None:
        vars(self).update(vars(store))  # The same open store, and not another.
        self.store, self._sharing = store, sharing
        self.begun: dict[str, Future[Result]] = {}

    def query(self, sql: str, parameters: Parameters | None = None, role: Role = Role.OWNER) -> Result:
        if role is Role.ANALYST and not parameters:
            return self._sharing.result_for(self, sql)
        return self.store.query(sql, parameters, role)
