"""Calls from one process to the embedded engine in another, over a socket in the store's private folder."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any

from footfall_analyzer.store.engine import Engine

_MAX_ADDRESS = 100


class LenderGone(Exception):
    """Nobody answers on the socket, or the answer broke off."""


@contextmanager
def _address(folder: Path) -> Iterator[str]:
    """A socket's address holds about a hundred bytes, so a deep folder is named through a descriptor."""
    if len(bytes(folder / "socket")) <= _MAX_ADDRESS:
        yield str(folder / "socket")
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/socket"
    finally:
        os.close(descriptor)


class Lender:
    """Answers each connection's one call on a thread of its own."""

    def __init__(self, folder: Path, engine: Engine) -> None:
        self._folder = folder
        self._engine = engine
        self._closing = False
        self._calls: list[threading.Thread] = []
        (folder / "socket").unlink(missing_ok=True)
        self._socket = socket.socket(socket.AF_UNIX)
        with _address(folder) as address:
            self._socket.bind(address)
        self._socket.listen()
        self._listener = threading.Thread(target=self._listen, name="lender", daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        with self._socket:
            while not self._closing:
                with suppress(OSError):
                    connection = Connection(self._socket.accept()[0].detach())
                    call = threading.Thread(target=self._answer, args=(connection,), daemon=True)
                    call.start()
                    self._calls = [*filter(threading.Thread.is_alive, self._calls), call]

    def _answer(self, connection: Connection[Any, Any]) -> None:
        with connection, suppress(EOFError, OSError):
            method, arguments = connection.recv()
            try:
                outcome = self._engine.call(method, *arguments)
            except Exception as error:
                outcome = error
            connection.send(outcome)

    def close(self) -> None:
        """Finish the calls under way. Later ones find nobody here, and their process takes over."""
        self._closing = True
        with suppress(LenderGone):
            Borrower(self._folder)  # Wakes the listener.
            self._listener.join()
        (self._folder / "socket").unlink(missing_ok=True)
        for call in self._calls:
            call.join()


class Borrower:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with self._connection():
            pass

    def call(self, method: str, *arguments: object) -> Any:
        with self._connection() as connection:
            connection.send((method, arguments))
            outcome = connection.recv()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    @contextmanager
    def _connection(self) -> Iterator[Connection[Any, Any]]:
        try:
            with _address(self._folder) as address, Client(address, "AF_UNIX") as connection:
                yield connection
        except (EOFError, OSError) as error:
            raise LenderGone from error
