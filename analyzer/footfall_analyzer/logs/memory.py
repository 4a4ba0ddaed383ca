"""Hands large texts to the local engine through memory that it can map, which is several times faster than a pipe."""

import ctypes
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from footfall_analyzer.store.staging import staged


class MemoryFile:
    """A file on no disk. It is used again and again, since fresh pages cost more than the copy into them."""

    def __init__(self) -> None:
        # Portable builds of Python leave out os.memfd_create.
        descriptor = ctypes.CDLL(None).memfd_create(b"footfall", 1) if sys.platform == "linux" else -1
        self._file = open(descriptor, "wb") if descriptor >= 0 else None  # noqa: SIM115

    @contextmanager
    def holding(self, texts: Sequence[bytes]) -> Iterator[str]:
        """A path from which the engine can read the texts, one after another."""
        if not self._file:
            with staged(b"".join(texts)) as path:
                yield path
            return
        self._file.seek(0)
        self._file.writelines(texts)
        self._file.truncate()
        yield f"/dev/fd/{self._file.fileno()}"

    def close(self) -> None:
        if self._file:
            self._file.close()
