"""Hands data to the local engine through memory that it can map, which is several times faster than a pipe."""

import ctypes
import io
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO, Self

import pyarrow as pa

from footfall_analyzer.store.staging import staged

# Portable builds of Python leave out os.memfd_create.
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_CLOSE_ON_EXEC = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def reuse_freed_memory() -> None:
    """For the whole process. By itself glibc gives back the pages of each block that was read, and asks for new."""
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)


class MemoryFile:
    """A file on no disk, since raw lines name people. Reuse it: fresh pages cost more than the copy into them."""

    def __init__(self) -> None:
        descriptor = _LIBC.memfd_create(b"footfall", _CLOSE_ON_EXEC) if _LIBC else -1
        self._file: BinaryIO = open(descriptor, "r+b") if descriptor >= 0 else io.BytesIO()  # noqa: SIM115
        self.size = 0

    @classmethod
    @contextmanager
    def of_table(cls, table: pa.Table) -> Iterator[Self]:
        """In the engine's format ArrowStream."""
        with closing(cls()) as memory:
            with pa.ipc.new_stream(memory._file, table.schema) as stream:
                stream.write_table(table)
            memory.size = memory._file.tell()
            yield memory

    def clear(self) -> None:
        self.size = self._file.seek(0)

    def append(self, data: bytes) -> None:
        self.size += self._file.write(data)

    def read(self, start: int, stop: int) -> bytes:
        """Only once all is appended."""
        self._file.seek(start)
        return self._file.read(stop - start)

    @contextmanager
    def shared(self) -> Iterator[str]:
        """A path from which the engine can read what was appended."""
        self._file.truncate(self.size)
        if isinstance(self._file, io.BytesIO):
            with staged(self._file.getvalue()) as path:
                yield path
        else:
            yield f"/dev/fd/{self._file.fileno()}"

    def close(self) -> None:
        self._file.close()
