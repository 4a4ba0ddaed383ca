"""Decides which stream each file continues, by its content alone.

Within one log and customer, no stream is the start of another. So a file either holds a stream, perhaps with more
text after it, and continues it; or it is the start of a stream, and is a copy; or it is a new stream.
"""

import os
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import count, islice

from footfall_analyzer.logs.content import Unreadable
from footfall_analyzer.logs.files import MARK_LENGTH, OPENING_LINES, File
from footfall_analyzer.logs.pieces import Cutter, Source
from footfall_analyzer.logs.streams import Stream

_MAX_SHIFT = 10_000


@dataclass(slots=True)
class Claim:
    """A file that is the fullest version of a stream."""

    stream: Stream
    file: File
    continues: bool = True
    """Whether the text that was read before is still the start of the file."""

    @property
    def is_new(self) -> bool:
        return not self.stream.log


class Openings:
    """Finds the streams that begin like a file, without comparing it to each."""

    def __init__(self) -> None:
        self._streams: defaultdict[str, list[Stream]] = defaultdict(list)
        self._sorted: list[str] = []
        self._lengths: set[int] = set()

    def add(self, stream: Stream) -> None:
        if stream.opening not in self._streams:
            insort(self._sorted, stream.opening)
        self._streams[stream.opening].append(stream)
        self._lengths.add(len(stream.opening))

    def within(self, opening: str) -> list[Stream]:
        """Those that the file might continue, the longest first."""
        starts = (opening[:length] for length in self._lengths if length <= len(opening))
        found = [stream for start in starts for stream in self._streams.get(start, [])]
        return sorted(found, key=lambda stream: -stream.extent.length)

    def beyond(self, opening: str) -> Iterator[Stream]:
        """Those with a longer opening, of which the file might be the start."""
        for index in range(bisect_left(self._sorted, opening), len(self._sorted)):
            if not self._sorted[index].startswith(opening):
                return
            if self._sorted[index] != opening:
                yield from self._streams[self._sorted[index]]


class Identifier:
    """Matches the files of one log to streams. `retired` are the streams of logs that the configuration has lost."""

    def __init__(self, log: str, streams: Collection[Stream], retired: Collection[Stream], taken: set[int]) -> None:
        self.claims: dict[int, Claim] = {}
        self.copies: dict[File, int] = {}
        self._log = log
        self._taken = taken
        self._openings: defaultdict[str, Openings] = defaultdict(Openings)
        self._by_path: defaultdict[str, list[Stream]] = defaultdict(list)
        self._by_inode: defaultdict[str, list[Stream]] = defaultdict(list)
        for stream in [*streams, *retired]:
            self._openings[stream.customer].add(stream)
            self._by_path[stream.path].append(stream)
            self._by_inode[_through_renames(stream.signature)].append(stream)

    def claim_unchanged(self, file: File) -> bool:
        """By its status alone, so that a run with nothing new opens no file."""
        for stream in self._at_path(file):
            if (stream.signature, stream.customer, stream.log) == (file.signature, file.customer, self._log):
                self.claims[stream.id] = Claim(stream, file)
                return True
        return False

    def claim_continued(self, file: File) -> bool:
        # A stream follows its file to another customer, if the configuration has changed or the file was misfiled.
        moved = self._by_inode.get(_through_renames(file.signature), []) if file.has_path else []
        refiled = self._at_path(file) + [stream for stream in moved if _is_gone(stream)]
        for stream in self._openings[file.customer].within(file.opening) + refiled:
            if stream.id not in self.claims and file.opening.startswith(stream.opening) and file.holds(stream.extent):
                self.claims[stream.id] = Claim(stream, file)
                return True
        return False

    def place(self, file: File) -> None:
        """For a file that continues no free stream, once all that do have claimed theirs."""
        openings = self._openings[file.customer]
        related = [*openings.within(file.opening), *openings.beyond(file.opening)]
        for claim in [self.claims[stream.id] for stream in related if stream.id in self.claims]:
            if claim.file.customer == file.customer and self._join(claim, file):
                return
        for stream in related:
            if stream.id not in self.claims and _is_earlier_version(file, stream):
                if stream.is_unfinished:
                    self.claims[stream.id] = Claim(stream, file, continues=False)
                else:
                    self.copies[file] = stream.id
                return
        for stream in self._at_path(file):
            if stream.id not in self.claims and _is_edited(file, stream):
                self.claims[stream.id] = Claim(stream, file, continues=False)
                openings.add(Stream(stream.id, opening=file.opening))
                return
        stream = Stream(self._new_id(file), opening=file.opening)
        self.claims[stream.id] = Claim(stream, file, continues=False)
        openings.add(stream)

    def _at_path(self, file: File) -> list[Stream]:
        return self._by_path.get(file.name, []) if file.has_path else []

    def _join(self, claim: Claim, file: File) -> bool:
        """If one of the two files is the start of the other, it is a copy. Of equal ones, the first by name counts."""
        owner = claim.file
        if not owner.begun.length:
            owner.inspect()
        if not (owner.opening.startswith(file.opening) or file.opening.startswith(owner.opening)):
            return False
        # Measuring a file reads all of it, so the one that is likely to be shorter goes first.
        for inner, outer in sorted([(file, owner), (owner, file)], key=lambda pair: pair[0].size):
            if outer.holds(inner.extent):
                if outer.name > inner.name and inner.holds(outer.extent):
                    inner, outer = outer, inner
                claim.file = outer
                self.copies[inner] = claim.stream.id
                return True
        return False

    def _new_id(self, file: File) -> int:
        """It follows from the content, so that two machines that read the same files at once agree."""
        seeds = (f"{self._log}\0{file.customer}\0{file.begun.ending}\0{number}" for number in count())
        ids = (int.from_bytes(sha256(seed.encode()).digest()[:8]) for seed in seeds)
        self._taken.add(id := next(id for id in ids if id not in self._taken))
        return id


def _through_renames(signature: str) -> str:
    """A signature without the time of the last change of status."""
    return signature.rpartition(" ")[0] or signature


def _is_gone(stream: Stream) -> bool:
    """Unlike a second link to the same file."""
    return not os.path.exists(os.path.join(os.path.dirname(stream.config), stream.path))


def _is_earlier_version(file: File, stream: Stream) -> bool:
    """The stream's own file is gone, so only its opening can tell."""
    if not stream.opening.startswith(file.opening) or file.extent.length >= stream.extent.length:
        return False
    if not file.is_whole:
        return bool(file.opening)
    content = b"".join(file.read())
    return content.endswith(b"\n") or content.count(b"\n") >= OPENING_LINES


def _is_edited(file: File, stream: Stream) -> bool:
    """Whether someone has mended the file in place: it begins as it did, and still has a record from its old end."""
    if stream.key != file.hasher.fingerprint:
        return True  # Under a new key no hash can be compared, and the path is all that there is to go by.
    places = range(0, min(len(file.opening), len(stream.opening)), MARK_LENGTH)
    alike = any(file.opening[at : at + MARK_LENGTH] == stream.opening[at : at + MARK_LENGTH] for at in places)
    if not alike or not stream.landmark:
        return False
    line, landmark = stream.landmark
    cutter = Cutter(file.log, Source(0, "", "", []), 1)

    def lines() -> Iterator[bytes]:
        for piece in cutter.cut(file.read()):
            yield from piece.text.splitlines()
        yield from cutter.rest().text.splitlines()

    with suppress(Unreadable):
        return landmark in map(file.hasher.of, islice(lines(), max(line - _MAX_SHIFT, 0), line + _MAX_SHIFT))
    return False
