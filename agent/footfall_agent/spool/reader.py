"""Takes chunks from the spool while hosts go on writing to it.

with Spool(home).draining() as pending:
    for item in pending:
        deliver(bytes(item.chunk))
        item.acknowledge()
"""

import fcntl
import json
import os
import re
import stat
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, BinaryIO

from footfall_agent import home as homes
from footfall_agent.errors import FootfallError
from footfall_agent.spool import layout
from footfall_agent.spool.chunks import LATEST_TIME, MAX_CHUNK_BYTES, Chunk, Loss, Process
from footfall_agent.spool.layout import END, FIELD, LOSS, PREAMBLE, SPAN

# A part gets its first record within moments of being made. One that has none after this long never will.
_ABANDONED_SECONDS = 60
_SUFFIXES = (layout.PART_SUFFIX, layout.OFF_SUFFIX)
_NOTES = re.compile(END + layout.NOTE_TAG + rb"([^\xfe]*)(?=%b)" % END)
_LOSSES = re.compile(END + layout.LOSS_TAG + rb"(.{8})([^\xfe]*)(?=%b)" % END, re.DOTALL)


@dataclass(frozen=True, slots=True)
class Pending:
    """A chunk that is offered again, perhaps with more records, until it is acknowledged."""

    chunk: Chunk
    path: Path
    finished: bool
    """Whether the writer has left the part. A part that is still open gives a chunk every time, as a sign of life."""
    progress: bytes

    def acknowledge(self) -> None:
        """Call this once the chunk is safe elsewhere, and before `draining` ends."""
        with suppress(FileNotFoundError):
            if self.finished:
                self.path.unlink()
            else:
                with open(self.path, "r+b", opener=_open_plain) as file:
                    os.pwrite(file.fileno(), self.progress, layout.PROGRESS_AT)


class Spool:
    def __init__(self, home: str | os.PathLike[str]) -> None:
        self._home = Path(home)
        self.folder = Path(layout.folder(os.fspath(home)))
        self.lasting_claim = self._home / "spool.shipped"
        """Exists once spans were shipped. Or a command between two runs of `ship` would keep spans from the fleet."""

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Keep local commands from draining for as long as this lasts, or the process does."""
        with self._lock_file("claim") as file:
            # Whoever asks `is_claimed` holds the lock for an instant.
            for _ in range(20):
                if _try_lock(file, fcntl.LOCK_EX):
                    break
                time.sleep(0.01)
            else:
                raise FootfallError(f"{self.folder}: another `footfall ship` has claimed this spool")
            yield

    def is_claimed(self) -> bool:
        with self._lock_file("claim") as file:
            return self.lasting_claim.exists() or not _try_lock(file, fcntl.LOCK_SH)

    def size(self) -> int:
        """The bytes that its parts take."""
        return sum(status.st_size for _, status in self._parts())

    @contextmanager
    def draining(self) -> Iterator[Iterator[Pending]]:
        """What is pending, oldest first and read one at a time. Waits until no other process is draining."""
        with self._lock_file("drain") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                yield (pending for path, _ in self._parts() if (pending := _read(path)))
            finally:
                self._settle_ledgers()

    def _lock_file(self, name: str) -> BinaryIO:
        homes.create(str(self._home))
        return open(self._home / f"spool.{name}", "rb", opener=lambda p, _: os.open(p, os.O_CREAT, 0o600))

    def _parts(self) -> Iterator[tuple[Path, os.stat_result]]:
        if self.folder.is_dir():
            for name in sorted(os.listdir(self.folder)):
                with suppress(FileNotFoundError):
                    if name.endswith(_SUFFIXES) and stat.S_ISREG((status := os.lstat(self.folder / name))[0]):
                        yield self.folder / name, status

    def _settle_ledgers(self) -> None:
        """Give the room of removed parts back to the writers."""
        blocks: Counter[str] = Counter()
        for _, status in self._parts():
            blocks[f"{layout.LEDGER_PREFIX}{status.st_uid}"] += -(-status.st_size // layout.BLOCK)
        for path in self.folder.glob(f"{layout.LEDGER_PREFIX}*"):
            with suppress(OSError), open(path, "r+b", opener=_open_plain) as ledger:
                if os.fstat(ledger.fileno()).st_nlink == 1:
                    ledger.truncate(blocks[path.name])


def in_batches(pending: Iterable[Pending], most_chunks: int, enough_bytes: int) -> Iterator[list[Pending]]:
    batch: list[Pending] = []
    size = 0
    for item in pending:
        batch.append(item)
        size += len(item.chunk.records)
        if size >= enough_bytes or len(batch) >= most_chunks:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _open_plain(path: str, flags: int) -> int:
    """Other accounts can put files in the spool, so a link is not followed and a pipe is not waited for."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


def _try_lock(file: BinaryIO, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _read(path: Path) -> Pending | None:
    try:
        with open(path, "rb", opener=_open_plain) as file:
            modified = os.fstat(file.fileno()).st_mtime
            # The writer takes its lock before it writes a byte, and holds it for as long as it may write.
            if not any(os.pread(file.fileno(), 1, 0)) and time.time() - modified < _ABANDONED_SECONDS:
                return None
            finished = _try_lock(file, fcntl.LOCK_SH)
            data = file.read(MAX_CHUNK_BYTES)
            if not finished:
                # A read can overtake the writer, so it only finds the end. All before that is settled by now.
                data = os.pread(file.fileno(), data.rfind(END) + len(END), 0)
    except FileNotFoundError:
        return None
    try:
        if path.suffix == layout.PART_SUFFIX:
            return _parsed(path, data, finished)
        loss = Loss("dropped", data[:200].decode(), "", _id(f"{path.name} {modified}"), modified, 1)
    except ValueError, TypeError, AttributeError, RecursionError:
        loss = Loss("rejected", "a spool part is damaged", "", _id(path.name), modified, 1)
    return Pending(Chunk(Process(), [loss], b""), path, True, b"") if finished else None


def _parsed(path: Path, data: bytes, finished: bool) -> Pending:
    magic, version, drops, dropped_at, start, reported = PREAMBLE.unpack_from(data.ljust(PREAMBLE.size))
    if magic != layout.PART_MAGIC or END not in data:
        raise ValueError
    if version != layout.VERSION:
        raise FootfallError(f"{path} has format {version}, from another Footfall: upgrade this one")
    end = data.rfind(END) + len(END)
    last = data.rfind(END, 0, end - len(END)) + len(END)
    if not data[last] and last >= PREAMBLE.size and not finished:  # Its end was copied before its beginning.
        end = last
    body = END + data[PREAMBLE.size : end]
    records = data[start or PREAMBLE.size : end]
    process = _process(body)

    losses = _losses(records, process.clock, f"{path.name} {start}")
    if drops > reported:
        reason = "the spool was full or could not be written"
        losses.append(Loss("dropped", reason, "", _id(f"{path.name} {reported}"), dropped_at, drops - reported))
    if finished and data.count(0, end) < len(data) - end:
        losses.append(Loss("dropped", "the last record was torn", "", _id(path.name), process.since, 1))

    until = max(process.since, process.until, dropped_at, 0 if finished else time.time())
    if (at := body.rfind(END + layout.SPAN_TAG)) >= 0 and len(body) >= at + len(END) + SPAN.size:
        latest = process.clock + SPAN.unpack_from(body, at + len(END))[2]
        until = max(until, latest) if latest < time.time() + 86400 else until
    chunk = Chunk(replace(process, until=until), losses, records)
    chunk.validate()
    return Pending(chunk, path, finished, layout.PROGRESS.pack(max(start, end), drops))


def _process(body: bytes) -> Process:
    """A later note adds features, and replaces any other field."""
    first, *later = _NOTES.findall(body)
    fields: dict[str, Any] = {"features": {}} | json.loads(first)
    for text in later:
        with suppress(ValueError, TypeError, AttributeError):
            note = json.loads(text)
            fields["features"] |= note.pop("features", {})
            fields |= note
    return Process.of(fields)


def _losses(records: bytes, clock: float, place: str) -> list[Loss]:
    """A chunk that is read again starts at the same place, so its losses get the same ids and replace the earlier."""
    found = _LOSSES.findall(END + records)
    latest = {text: moment for moment, text in found}
    losses = []
    for text, count in Counter(text for _, text in found).items():
        with suppress(ValueError):
            kind, reason, feature = (part.decode() for part in text.split(FIELD))
            moment = clock + LOSS.unpack(layout.LOSS_TAG + latest[text])[1]
            if 0 <= moment < LATEST_TIME:
                losses.append(Loss(kind, reason, feature, _id(f"{place} {reason} {feature}"), moment, count))
    return losses


def _id(text: str) -> int:
    return int.from_bytes(blake2b(layout.encoded(text), digest_size=8).digest())
