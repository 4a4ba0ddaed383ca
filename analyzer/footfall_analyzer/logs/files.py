"""A log file, and the fingerprints by which its content is known again under another name."""

import io
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b, sha256
from itertools import chain

from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.content import BLOCK, Unavailable, Unreadable, check_is_text, first_bytes, read_content

WINDOW = 1 << 16
OPENING_LINES = 256
MARK_LENGTH = 8
PIPE_MEMORY = 64 << 20


class Moved(Exception):
    """The file was rotated while it was being looked at."""


@dataclass(frozen=True, slots=True)
class Extent:
    """Where a content ends, and a hash of the window before that."""

    length: int = 0
    ending: str = ""


class Hasher:
    """Keyed, since a plain hash of a line would confirm a guess at the name in it."""

    def __init__(self, key: bytes) -> None:
        self._keyed = blake2b(key=sha256(b"\0logs" + key).digest(), digest_size=16)
        self.fingerprint = self.of(b"")

    def of(self, data: bytes) -> str:
        hasher = self._keyed.copy()
        hasher.update(data)
        return hasher.hexdigest()

    def extent(self, length: int, recent: bytes) -> Extent:
        return Extent(length, self.of(recent[-WINDOW:]))

    def opening(self, head: bytes) -> str:
        """A mark for each of the first lines. As a file grows, its opening only gets longer."""
        *lines, _ = parts = head.split(b"\n", OPENING_LINES)
        # The starts of the first line tell files apart that have no whole line yet.
        starts = [parts[0][:length] for length in (32, 64, 128) if len(parts[0]) >= length]
        return "".join([self.of(text)[:MARK_LENGTH] for text in starts + lines])


class File:
    has_path = True

    def __init__(self, path: str, name: str, customer: str, log: Log, hasher: Hasher) -> None:
        self.path = path
        self.name = name
        """What `origin` and reports call it."""
        self.customer = customer
        self.log = log
        self.hasher = hasher
        self.opening = ""
        self.begun = Extent()
        """The content's first window, once `inspect` has run."""
        self.is_whole = False
        """Whether that window is all of it."""
        self.size, self.modified, self.signature = self._status()

    def _status(self) -> tuple[int, float, str]:
        status = os.stat(self.path)
        signature = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return status.st_size, status.st_mtime, signature

    def inspect(self) -> None:
        try:
            head = first_bytes(self._open(0, WINDOW), WINDOW)
            size, _, signature = self._status()
        except FileNotFoundError:
            raise Moved from None
        except OSError as error:
            raise Unavailable(error.strerror) from None
        if size < self.size or signature.split()[:1] != self.signature.split()[:1]:
            raise Moved
        check_is_text(head)
        self.opening = self.hasher.opening(head)
        self.begun = self.hasher.extent(len(head), head)
        self.is_whole = len(head) < WINDOW

    def read(self, start: int = 0, size: int = BLOCK) -> Iterator[bytes]:
        """The content from an offset on, provided that the path still leads to what was inspected."""
        try:
            with open(self.path, "rb") as file:
                # A second descriptor of the same open file, because a rename could come between two openings.
                with open(os.dup(file.fileno()), "rb") as again:
                    head = first_bytes(read_content(again, self.log.codec, 0, WINDOW), self.begun.length)
                if self.hasher.extent(len(head), head) != self.begun:
                    raise Moved
                file.seek(0)
                yield from read_content(file, self.log.codec, start, size)
        except FileNotFoundError:
            raise Moved from None
        except OSError as error:
            raise Unavailable(error.strerror) from None

    def _open(self, start: int, size: int) -> Iterator[bytes]:
        with open(self.path, "rb") as file:
            yield from read_content(file, self.log.codec, start, size)

    @cached_property
    def extent(self) -> Extent:
        if self.is_whole:
            return self.begun
        length, recent = 0, b""
        with suppress(Unreadable):
            for block in self.read():
                length, recent = length + len(block), recent[-WINDOW:] + block[-WINDOW:]
        return self.hasher.extent(length, recent)

    @property
    def known_extent(self) -> Extent | None:
        """The extent, if it takes no more reading."""
        return self.extent if self.is_whole or "extent" in vars(self) else None

    def holds(self, extent: Extent) -> bool:
        """Whether a content that begins like this one ends somewhere in this one."""
        if self.is_whole and extent.length >= self.begun.length:
            return extent == self.begun
        start = max(extent.length - WINDOW, 0)
        with suppress(Unreadable):
            window = first_bytes(self.read(start, WINDOW), extent.length - start)
            return self.hasher.extent(start + len(window), window) == extent
        return False


class Pipe(File):
    """Input that can be read only once. Its start is kept in memory, since no raw line may touch a disk."""

    has_path = False

    def __init__(self, source: io.BufferedReader, name: str, customer: str, log: Log, hasher: Hasher) -> None:
        super().__init__(name, name, customer, log, hasher)
        self._rest = read_content(source, log.codec)
        self._kept: list[bytes] = []
        self._failure: Unreadable | None = None
        try:
            for block in self._rest:
                self._kept.append(block)
                if sum(map(len, self._kept)) > PIPE_MEMORY:
                    break
        except Unreadable as failure:
            self._failure = failure
        self._length = sum(map(len, self._kept))

    def _status(self) -> tuple[int, float, str]:
        return 0, time.time(), "pipe"

    def _open(self, start: int, size: int) -> Iterator[bytes]:
        return self.read(start, size)

    def read(self, start: int = 0, size: int = BLOCK) -> Iterator[bytes]:
        for block in chain(self._kept, self._rest):
            if start < len(block):
                yield block[start:]
            start = max(start - len(block), 0)
        if self._failure:
            raise self._failure

    @cached_property
    def extent(self) -> Extent:
        if self._length > PIPE_MEMORY:
            raise Unreadable(f"it begins like another log and is over {PIPE_MEMORY >> 20} MiB; save it to a file first")
        return super().extent

    def holds(self, extent: Extent) -> bool:
        return (extent.length <= self._length or extent.length <= self.extent.length) and super().holds(extent)
