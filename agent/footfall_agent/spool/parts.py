"""The two ways to append to a part. Each holds the part's lock for as long as the object lives.

OS functions come from `posix`, where hosts and gevent do not replace them.
"""

import fcntl
import mmap
import posix
import sys
from _weakref import ref
from os import SEEK_CUR
from posix import close, fstat, major, minor, pread, pwrite
from resource import RLIM_INFINITY, RLIMIT_FSIZE, RLIMIT_NOFILE, getrlimit

from footfall_agent.faults import pass_on_hosts
from footfall_agent.spool.layout import DROPS_AT, PART_MAGIC
from footfall_agent.spool.libc import lseek, write

# On these, space that is allocated stays allocated. One that copies on write, or a network, can fail a page later.
_STEADY_FILESYSTEMS = (b"ext4", b"xfs", b"tmpfs")
_MADV_POPULATE_WRITE = 23


class Full(ValueError):
    """A record does not fit. A mapping raises ValueError for the same."""


class Descriptor:
    """An open file that a daemon may close behind our back, after which its number may be one of the host's."""

    def __init__(self, number: int) -> None:
        self.number = number
        self._identity = fstat(number)[1:3]

    def copy_to_keep(self) -> Descriptor:
        """It leaves the low numbers to the host, which then gets the same ones as without the agent."""
        return Descriptor(fcntl.fcntl(self.number, fcntl.F_DUPFD_CLOEXEC, _high_number()))

    def status(self) -> posix.stat_result | None:
        """None if it has been closed."""
        try:
            if self.number >= 0 and (status := fstat(self.number))[1:3] == self._identity:
                return status
        except OSError as error:
            pass_on_hosts(error)
        self.number = -1  # The same file may be opened again under that number, by another Descriptor.
        return None

    def close(self) -> None:
        if self.status():
            number, self.number = self.number, -1
            close(number)

    def __enter__(self) -> Descriptor:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


# A finaliser written in Python would swallow what a signal handler raises in it, so the writer closes these files.
_files: dict[ref[WrittenPart], Descriptor] = {}
abandoned: list[ref[WrittenPart]] = []


def close_abandoned() -> None:
    """Close the files of the parts that no thread holds any more."""
    try:
        while True:
            _files.pop(abandoned.pop()).close()
    except IndexError as error:
        pass_on_hosts(error)


class MappedPart:
    """Appending is a copy in memory. It is used only on request: if the file is truncated, the host gets SIGBUS."""

    def __init__(self, file: Descriptor, size: int) -> None:
        posix.posix_fallocate(file.number, 0, size)
        self._map = mmap.mmap(file.number, size, trackfd=False)
        self.append = self._map.write

    def verify(self) -> None:
        """Raises OSError where a write would now raise SIGBUS, as after somebody truncated the file."""
        page = min(self._map.tell(), len(self._map) - 1) & -mmap.PAGESIZE
        self._map.madvise(_MADV_POPULATE_WRITE, page, 2 * mmap.PAGESIZE)

    def is_intact(self) -> bool:
        """`verify` has seen to that."""
        return True

    def set_drops(self, packed: bytes) -> None:
        self._map.madvise(_MADV_POPULATE_WRITE, 0, mmap.PAGESIZE)
        self._map[DROPS_AT : DROPS_AT + len(packed)] = packed


class WrittenPart:
    """Appending is a system call, which can fail but cannot harm the host."""

    def __init__(self, file: Descriptor, size: int) -> None:
        self._file = _files[ref(self, abandoned.append)] = file.copy_to_keep()
        self._size = size
        self._used = self._written = 0

    def append(self, record: bytes) -> None:
        length = len(record)
        self._used = used = self._used + length
        if (
            used > self._size
            or 0 <= getrlimit(RLIMIT_FSIZE)[0] < used
            or write(self._file.number, record, length) < length
        ):
            self._size = 0
            raise Full
        self._written += length

    def verify(self) -> None:
        """Raises OSError if a daemon has given our number to a file of its own, which will be at another position."""
        if not self._written <= lseek(self._file.number, 0, SEEK_CUR) <= min(self._used, self._size):
            raise OSError

    def is_intact(self) -> bool:
        """Whether it is still ours, and nobody has emptied it."""
        return bool(self._file.status()) and pread(self._file.number, len(PART_MAGIC), 0) == PART_MAGIC

    def set_drops(self, packed: bytes) -> None:
        if not self.is_intact():
            raise OSError
        if largest_file() >= DROPS_AT + len(packed):
            pwrite(self._file.number, packed, DROPS_AT)


def can_map(device: int) -> bool:
    """Whether a file on this device is safe to map. Without the global lock, a mapping's writes are not atomic."""
    if sys.platform != "linux" or not sys._is_gil_enabled():
        return False
    try:
        with mmap.mmap(-1, mmap.PAGESIZE) as trial:
            trial.madvise(_MADV_POPULATE_WRITE)
        with open("/proc/self/mountinfo", "rb") as mounts:
            lines = mounts.readlines()
    except OSError as error:
        pass_on_hosts(error)
        return False
    number = b"%d:%d" % (major(device), minor(device))
    kinds = [line.partition(b" - ")[2].split()[0] for line in lines if line.split()[2] == number]
    return bool(kinds) and kinds[0] in _STEADY_FILESYSTEMS


def largest_file() -> int:
    """Going past the host's limit would send it SIGXFSZ."""
    limit = getrlimit(RLIMIT_FSIZE)[0]
    return sys.maxsize if limit == RLIM_INFINITY else limit


def _high_number() -> int:
    return min(getrlimit(RLIMIT_NOFILE)[0], 1024) * 7 // 8
