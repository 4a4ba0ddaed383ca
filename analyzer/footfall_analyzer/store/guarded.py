"""The embedded engine on a disk that may fill up.

Unlike a server, chDB carries on when a write to a file fails. It then reports success for an insert, or a merge, whose
part is cut short. So we stop writing before the disk is full, and watch the engine's count of failed writes. When that
rises we start the engine again, which sets the short parts aside and goes back to those that a merge was made from.
"""

import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from clickhouse_connect.driver.client import Client

from footfall_analyzer.store.engine import Engine, Parameters, Row, Settings, StoreError, StoreUnavailable

MARGIN = 32 << 20

# Well within the time for which schema.DURABLE keeps the parts that a merge has replaced.
_WATCH_SECONDS = 0.4
_FAILED_WRITES = "SELECT sum(value) FROM system.events WHERE event = 'WriteBufferFromFileDescriptorWriteFailed'"


class Guarded(Engine):
    """A write either is whole on the disk when it returns, or raises StoreUnavailable."""

    def __init__(self, folder: Path, connect: Callable[[Settings], Client]) -> None:
        super().__init__(lambda settings: self._connected(connect, settings))
        self._folder = folder
        self._restarting = threading.Lock()
        self._stopping = threading.Event()
        if not folder.exists():
            self._require_room()
        self._failures = self._count_failures()
        self._watcher = threading.Thread(target=self._watch, name="disk", daemon=True)
        self._watcher.start()

    def execute(self, sql: str, parameters: Parameters | None = None) -> None:
        with self._writing():
            super().execute(sql, parameters)

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        if rows:
            with self._writing():
                super().insert(table, columns, rows)

    def load(self, table: str, columns: Sequence[str], native: bytes) -> None:
        if native:
            with self._writing():
                super().load(table, columns, native)

    def close(self) -> None:
        self._stopping.set()
        self._watcher.join()
        with self._restarting:
            super().close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._require_room()
        before = self._failures
        try:
            yield
        except OSError as error:  # Rows reach the engine through a temporary file.
            raise StoreUnavailable(f"a temporary file cannot be written: {error.strerror}") from None
        except StoreError:
            self._require_no_failure(before)
            raise
        self._require_no_failure(before)

    def _require_room(self) -> None:
        if shutil.disk_usage(self._folder.parent).free < MARGIN:
            raise StoreUnavailable(f"{self._folder.parent}: the disk is full; the store needs {MARGIN >> 20} MiB free")

    def _require_no_failure(self, before: int) -> None:
        if (failures := self._count_failures()) != before:
            self._restart(failures)
            raise StoreUnavailable(f"{self._folder.parent}: a write failed; the disk is full or faulty")

    def _count_failures(self) -> int:
        """Since this process started, however often the engine has."""
        return int(self.query(_FAILED_WRITES).rows[0][0])

    def _restart(self, failures: int) -> None:
        """The engine ends with its last client, and starts with the next."""
        with self._restarting:
            if failures > self._failures and not self._closed:
                super().execute("SYSTEM STOP CLEANUP")
                super().close()
                self._failures, self._closed = failures, False

    def _connected(self, connect: Callable[[Settings], Client], settings: Settings) -> Client:
        try:
            return connect(settings)
        except Exception:
            self._require_room()  # The engine's own words for a full disk are "cannot read all data".
            raise

    def _watch(self) -> None:
        """Merges run in the background, where no call sees them fail."""
        while not self._stopping.wait(_WATCH_SECONDS):
            with suppress(StoreError):
                self._require_no_failure(self._failures)
