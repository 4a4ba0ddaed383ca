"""The embedded store. One process at a time can run the engine on a folder, so it lends the engine to the others."""

import fcntl
import os
import signal
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import clickhouse_connect
from clickhouse_connect.driver.client import Client

from footfall_analyzer.store.engine import Engine, Settings, StoreUnavailable
from footfall_analyzer.store.guarded import Guarded
from footfall_analyzer.store.lending import Borrower, Lender, LenderGone
from footfall_analyzer.store.schema import DATABASE, migrate

MAX_WAIT_SECONDS = 300
_CONFINED: Settings = {"restrict_local_filesystem_access": 1, "allow_python_table_function": 0}


def in_process(folder: Path | None = None) -> Engine:
    """An engine in this process: on a folder, or else a scratch one that stores nothing."""

    def connect(settings: Settings) -> Client:
        options = (_CONFINED if settings.get("readonly") else {}) | settings
        path = str(folder) if folder else None
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [])
        try:
            client = clickhouse_connect.get_client(interface="chdb", path=path, chdb_options=options)
        finally:  # The engine blocks SIGPIPE, which any program that this process starts would inherit.
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        if folder:
            if not settings.get("readonly"):
                client.command(f"CREATE DATABASE IF NOT EXISTS {DATABASE}")
            client.database = DATABASE
        return client

    return Guarded(folder, connect) if folder else Engine(connect)


class Embedded:
    """Runs the engine if nobody else does, borrows it otherwise, and takes over when the lender leaves."""

    fronts: tuple[Engine, ...] = ()
    shards: tuple[Engine, ...] = ()

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self._folder = folder
        self._switching = threading.Lock()
        self._held = ExitStack()
        self._open()

    def _open(self) -> None:
        deadline = time.monotonic() + MAX_WAIT_SECONDS
        while not (self._run() or self._borrow()):
            if time.monotonic() > deadline:
                raise StoreUnavailable(f"{self._folder}: another process holds the store and does not answer")
            time.sleep(0.02)

    def _run(self) -> bool:
        with ExitStack() as held:
            lock = os.open(self._folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
            held.callback(os.close, lock)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            engine = in_process(self._folder / "clickhouse")
            held.callback(engine.close)
            migrate(engine)
            held.callback(Lender(self._folder, engine).close)
            self._engine: Engine | Borrower = engine
            self.local = engine
            self.is_local = True
            self._held = held.pop_all()
            return True

    def _borrow(self) -> bool:
        try:
            self._engine = Borrower(self._folder)
        except LenderGone:
            return False
        self.local = in_process()
        self.is_local = False
        self._held.callback(self.local.close)
        return True

    def call(self, method: str, *arguments: object) -> Any:
        """Call a method of the engine, wherever it runs now."""
        while True:
            with self._switching:
                engine = self._engine
            try:
                return engine.call(method, *arguments)
            except LenderGone:
                with self._switching:
                    if self._engine is engine:
                        self._held.close()
                        self._open()

    def close(self) -> None:
        self._held.close()
