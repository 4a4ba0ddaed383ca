"""Appends each record to the spool as it comes. There is no buffer and no thread, so nothing is left to flush."""

from _json import encode_basestring_ascii
from _thread import RLock
from posix import getpid
from time import monotonic, time

from footfall_agent.faults import pass_on_hosts
from footfall_agent.spool import layout
from footfall_agent.spool.folder import Folder, Part
from footfall_agent.spool.layout import END, FIELD, LOSS, LOSS_TAG, encoded
from footfall_agent.spool.parts import abandoned, close_abandoned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

FIRST_ROOM = 8 << 10
MAX_ROOM = 2 << 20

# Seconds. A part is verified before each write, except within a burst, which is briefer than any fork.
_TRUST = 0.0001
_INSPECTION = 0.1
_RETRY = 0.25
_MAX_AGE = 3600
_CLOCK_STEP = 0.05

_FRAMES_TO_OPEN = 6


class Writer:
    """Until the monotonic time `trusted`, a caller may use `append` itself, and `write` if that raises ValueError."""

    append: Callable[[bytes], object]

    def __init__(self, folder: Folder, process: dict[str, object], on_fork: Callable[[], None]) -> None:
        self._folder = folder
        self._introduction = _note(process)
        self._noted: dict[str, object] = {}
        self._on_fork = on_fork
        self._features: dict[str, tuple[str, ...]] = {}
        self._clock = time() - monotonic()
        self._closed = False
        self._begin()

    def _begin(self) -> None:
        self.trusted = 0.0
        self.append = len
        self.too_deep = 0
        """Calls so near the recursion limit that there was no room even to call `lose`."""
        self._pid = getpid()
        self._turning = RLock()
        self._part: Part | None = None
        self._name = ""
        self._room = FIRST_ROOM
        self._drops = 0
        self._made = self._inspect_at = self._retry_at = 0.0
        close_abandoned()

    def forked(self) -> None:
        """Leave the part to the parent."""
        self._begin()
        self._on_fork()

    def write(self, record: bytes) -> None:
        if not self._put(record):
            self._drop()

    def lose(self, kind: str, reason: str, feature: str = "") -> None:
        self._put(LOSS.pack(LOSS_TAG, monotonic()) + FIELD.join(map(encoded, (kind, reason, feature))) + END)

    def note(self, **fields: object) -> None:
        """Tell the reader more about this process. Every later part repeats it."""
        self._noted |= fields
        self._put(_note(fields))

    def note_features(self, features: list[tuple[str, tuple[str, ...]]]) -> None:
        """Add features that are armed, each with the customers it is limited to, if any."""
        new = {}
        for name, customers in features:
            known = self._features.get(name)
            wider = customers if known is None else customers and known and tuple(dict.fromkeys(known + customers))
            if wider != known:
                new[name] = self._features[name] = wider
        if new:
            self._put(_note({"features": new}))

    def note_end(self) -> None:
        if self._part and self._pid == getpid():
            self._put(_note({"until": self._clock + monotonic()}))

    def close(self) -> None:
        self.note_end()
        self._closed = True
        self._folder.close()
        self._begin()

    def _put(self, record: bytes) -> bool:
        if self._pid != getpid():  # A fork in C, as in uWSGI, runs no hook of Python's.
            self.forked()
        now = monotonic()
        while True:
            part = self._part
            if part:
                try:
                    part.verify()
                    if now < self._inspect_at or (part.is_intact() and self._is_current(now)):
                        part.append(record)
                        break
                except (OSError, ValueError) as error:
                    pass_on_hosts(error)
            self.trusted = 0.0
            if now < self._retry_at or self._closed or not self._turn(part, len(record), now):
                return False
        if abandoned:
            close_abandoned()
        if part is self._part:
            self.trusted = now + _TRUST
        if self.too_deep and not record.startswith(LOSS_TAG):
            self._report_too_deep()
        return True

    def _report_too_deep(self) -> None:
        try:
            while self.too_deep > 0:
                self.lose("dropped", "the call was at the recursion limit")
                self.too_deep -= 1
        except RecursionError:  # Still too deep. A later record will do it.
            pass

    def _is_current(self, now: float) -> bool:
        """A part is left when it is old, when somebody has removed it, or when the wall clock has been set."""
        if abs(time() - monotonic() - self._clock) > _CLOCK_STEP or now > self._made + _MAX_AGE:
            return False
        if not self._folder.holds(self._name):
            return False
        self._inspect_at = now + _INSPECTION
        return True

    def _turn(self, full: Part | None, needed: int, now: float) -> bool:
        """Move on to a new part. The old one is unlocked when the last thread that writes to it lets go."""
        # The lock only saves threads from making a part each. Its holder may be a thread that exit has frozen.
        lock = self._turning
        locked = lock.acquire(timeout=1)
        try:
            if self._part is not full:
                return True
            if now < self._retry_at:
                return False
            if self._open(self._room, needed, now):
                self._room = min(4 * self._room, MAX_ROOM)
                return True
            self._room = FIRST_ROOM
            self._retry_at = now + _RETRY
            if not full:
                self._open(0, 0, now)
            return False
        finally:
            if locked:
                lock.release()

    def _open(self, room: int, needed: int, now: float) -> bool:
        _descend(_FRAMES_TO_OPEN)
        close_abandoned()
        if abs((clock := time() - monotonic()) - self._clock) > _CLOCK_STEP:
            self._clock = clock
        moment = self._clock + now
        unreported = 0 if self._part else self._drops
        beginning = layout.PREAMBLE.pack(layout.PART_MAGIC, layout.VERSION, unreported, int(moment), 0, 0)
        beginning += self._introduction + _note(self._noted | {"clock": self._clock, "features": self._features.copy()})
        try:
            self._name, part = self._folder.new_part(beginning, room, needed, moment)
        except OSError as error:
            pass_on_hosts(error)
            return False
        self._part, self.append, self._drops = part, part.append, unreported
        self._made, self._inspect_at = now, now + _INSPECTION
        return True

    def _drop(self) -> None:
        self._drops = drops = self._drops + 1
        if part := self._part:
            try:
                part.set_drops(layout.DROPS.pack(drops, int(self._clock + monotonic())))
            except OSError as error:
                pass_on_hosts(error)
                if part is self._part:  # It has counted the earlier ones, so the next part must not.
                    self._part, self._drops = None, self._drops - drops + 1


def _descend(frames: int) -> None:
    """Raises RecursionError now, and not when files are open that there is no room to close."""
    if frames > 1:
        _descend(frames - 1)


def _note(fields: dict[str, object]) -> bytes:
    return layout.NOTE_TAG + _json(fields).encode() + END


def _json(value: object) -> str:
    """Importing `json` would import `re`, which the host's start should not wait for."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(name)}:{_json(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_json, value)) + "]"
    return encode_basestring_ascii(value) if isinstance(value, str) else repr(value)
