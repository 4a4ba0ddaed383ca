"""Hands bytes to the local engine without writing them to a disk, since raw input names people."""

import fcntl
import os
import sys
import threading
from collections.abc import Buffer, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def staged(data: Buffer) -> Iterator[str]:
    """A path from which `file(path, format, structure)` can read the data, once."""
    reading, writing = os.pipe()
    if sys.platform == "linux":
        with suppress(PermissionError):  # A user's large pipes are limited in number; small ones are only slower.
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20)

    def feed() -> None:
        with suppress(BrokenPipeError), open(writing, "wb") as pipe:
            pipe.write(data)

    threading.Thread(target=feed, name="staging", daemon=True).start()
    try:
        yield f"/dev/fd/{reading}"
    finally:
        os.close(reading)
