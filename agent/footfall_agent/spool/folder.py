"""The spool's folder, as a writer sees it: it makes parts, within the cap."""

import fcntl
import posix
from posix import (
    O_APPEND,
    O_CREAT,
    O_EXCL,
    O_NOFOLLOW,
    O_NONBLOCK,
    O_RDONLY,
    O_RDWR,
    O_WRONLY,
    dup,
    fchmod,
    fstat,
    geteuid,
    stat,
    unlink,
    urandom,
    write,
)
from posix import open as open_file

from footfall_agent.faults import pass_on_hosts
from footfall_agent.spool import layout
from footfall_agent.spool.layout import BLOCK
from footfall_agent.spool.parts import Descriptor, MappedPart, WrittenPart, can_map, largest_file

type Part = MappedPart | WrittenPart

# An O_PATH descriptor needs no right to list the folder.
_TO_PASS_THROUGH = getattr(posix, "O_PATH", O_RDONLY)


class Folder:
    def __init__(self, home: str, cap: int, may_map: bool) -> None:
        self._home = home
        self._path = layout.folder(home)
        self._cap = cap
        self._may_map = may_map
        self._mappable: dict[int, bool] = {}
        self._kept: Descriptor | None = None

    def open(self) -> Descriptor:
        """Root keeps it open, because a worker that drops its privileges may not get here by the path."""
        if (kept := self._kept_number()) is not None:
            return Descriptor(dup(kept))
        try:
            opened = Descriptor(open_file(self._path, _TO_PASS_THROUGH))
        except FileNotFoundError:
            opened = Descriptor(open_file(layout.create(self._home), _TO_PASS_THROUGH))
        if geteuid() != 0:
            return opened
        with opened:
            self.close()
            self._kept = opened.copy_to_keep()
            return Descriptor(dup(opened.number))

    def close(self) -> None:
        if self._kept:
            self._kept.close()

    def holds(self, name: str) -> bool:
        """False only if the part is surely gone."""
        try:
            kept = self._kept_number()
            stat(f"{self._path}/{name}" if kept is None else name, dir_fd=kept)
        except OSError as error:
            pass_on_hosts(error)
            return not isinstance(error, FileNotFoundError)
        return True

    def new_part(self, beginning: bytes, room: int, needed: int, now: float) -> tuple[str, Part]:
        """A part with the bytes needed and some room, or with neither if it only counts drops. Raises OSError."""
        size = -(-(len(beginning) + needed + min(room, self._cap // 8)) // BLOCK) * BLOCK if room else len(beginning)
        if size > largest_file():
            raise OSError("the host limits the size of its files")
        # Parts that only count may use the last of the cap, so that a process that finds it reached can say so.
        allowance = self._cap - self._cap // 32 if room else self._cap
        ledger_name = f"{layout.LEDGER_PREFIX}{geteuid()}"
        with self.open() as folder, _open_private(ledger_name, O_WRONLY | O_APPEND, folder) as ledger:
            blocks, taken = -(-size // BLOCK), fstat(ledger.number).st_size
            if (taken + blocks) * BLOCK > allowance or taken + blocks > largest_file():
                raise OSError("the spool is full")

            name = f"{int(now * 1e6):017}-{urandom(6).hex()}{layout.PART_SUFFIX}"
            with _open_private(name, O_RDWR | O_EXCL, folder) as file:
                try:
                    fcntl.flock(file.number, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    part = MappedPart(file, size) if self._maps(file) else WrittenPart(file, size)
                    part.verify()
                    part.append(beginning)
                    write(ledger.number, bytes(blocks))
                except (OSError, ValueError) as error:
                    unlink(name, dir_fd=folder.number)
                    pass_on_hosts(error)
                    raise OSError("the disk is full") from None
        return name, part

    def _kept_number(self) -> int | None:
        kept = self._kept
        return kept.number if kept and (status := kept.status()) and status.st_nlink else None

    def _maps(self, file: Descriptor) -> bool:
        device = fstat(file.number).st_dev
        if device not in self._mappable:
            self._mappable[device] = self._may_map and can_map(device)
        return self._mappable[device]


def _open_private(name: str, flags: int, folder: Descriptor) -> Descriptor:
    file = Descriptor(open_file(name, flags | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0o600, dir_fd=folder.number))
    if fstat(file.number).st_mode & 0o600 != 0o600:  # The host's umask could keep even the owner out.
        fchmod(file.number, 0o600)
    return file
