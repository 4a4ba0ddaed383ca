"""Reads footfall.toml. Each feature declares its own table as a `Section`, and it is validated where it is read."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Protocol
from zoneinfo import ZoneInfo, available_timezones

import msgspec

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.mistakes import explain

FILE = "footfall.toml"
MAX_BYTES = 16 << 20
TABLES = ["answers", "customers", "database", "feature", "interval", "log", "privacy", "queue", "schedule", "serve"]

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "y": 31_557_600}
_DURATION_PART = re.compile(rf"\s*([0-9]{{1,9}}(?:\.[0-9]+)?)\s*({'|'.join(_UNITS)})\s*")


Name = Annotated[str, msgspec.Meta(min_length=1)]
ShortName = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]

# A server reads the file again for each page.
_parsed = lru_cache(maxsize=1)(tomllib.loads)


class Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base of every table. A ValueError from `__post_init__` is reported with the table's place in the file."""


@dataclass(frozen=True, slots=True)
class Section[T]:
    """A top-level table, or list of tables, and its value when the file has none."""

    key: str
    type: type[T]
    default: Callable[[], T]
    check: Callable[[T], None] = lambda value: None
    """Raises ValueError for a mistake that no one table shows."""


class _Named(Protocol):
    @property
    def name(self) -> str: ...


def named_tables[T: _Named](key: str, kind: type[tuple[T, ...]], most: int | None = None) -> Section[tuple[T, ...]]:
    """The section for a list of tables, each with a name of its own."""

    def check(tables: tuple[T, ...]) -> None:
        if most is not None:
            require_at_most(most, len(tables), f"{key}s")
        require_distinct((table.name for table in tables), f"{key}s")

    return Section(key, kind, tuple, check)


def require_at_most(most: int, count: int, things: str) -> None:
    if count > most:
        raise ValueError(f"there are {count:,} {things}, and the limit is {most:,}")


def require_distinct(names: Iterable[str], things: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{count} {things} are named {name!r}")


@dataclass(frozen=True, slots=True)
class Config:
    path: Path
    exists: bool = False
    document: dict[str, Any] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        """What relative paths in the file start from."""
        return self.path.absolute().parent

    def get[T](self, section: Section[T]) -> T:
        if section.key not in self.document:
            return section.default()
        try:
            value = convert(self.document[section.key], section.type, section.key)
            section.check(value)
        except ValueError as error:
            raise UsageError(f"{self.path}: {error}") from None
        return value


def read_config(path: Path | None = None) -> Config:
    """The named file, which must exist, or else the current folder's, which need not."""
    if path is None and not Path(FILE).exists():
        return Config(Path(FILE))
    path = path or Path(FILE)
    try:
        document = _parsed(read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None
    for key in document.keys() - TABLES:
        raise UsageError(f"{path}: unknown table {key!r}{suggestion(key, TABLES)}")
    return Config(path, True, document)


def read_text(path: Path, max_bytes: int) -> str:
    """A file that a user wrote."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            size = f"{max_bytes >> 20} MiB" if max_bytes >> 20 else f"{max_bytes // 1000} kB"
            raise UsageError(f"{path}: the file is larger than {size}")
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from None


def convert[T](value: object, kind: type[T], place: str = "") -> T:
    """Validate a value from a TOML file. A ValueError names the key, and the nearest valid spelling of a wrong one."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise ValueError(explain(error, value, kind, place)) from None


def described(text: str) -> msgspec.Meta:
    """For `Annotated`: what editors show about a key."""
    return msgspec.Meta(description=text)


def listed(texts: str | Sequence[str]) -> list[str]:
    """The value of a key that takes one text or a list of them."""
    return [texts] if isinstance(texts, str) else list(texts)


def duration(text: str) -> timedelta:
    """A length of time such as 90s, 8h or 1h30m."""
    parts = _DURATION_PART.findall(text.lower())
    seconds = sum(float(amount) * _UNITS[unit] for amount, unit in parts)
    if not parts or _DURATION_PART.sub("", text.lower()):
        raise ValueError(f"{text!r} is not a length of time such as 90s, 30m, 8h or 7d (units: {', '.join(_UNITS)})")
    if not 0 < seconds <= 200 * _UNITS["y"]:
        raise ValueError(f"{text!r} must be a length of time above zero, and at most 200y")
    return timedelta(seconds=seconds)


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except LookupError, ValueError, OSError:
        hint = suggestion(name, list(available_timezones()))
        raise ValueError(f"{name!r} is not a time zone such as UTC or Europe/Paris{hint}") from None


class Privacy(Table, frozen=True):
    """What may be shown, and for how long events are kept."""

    safe: Annotated[frozenset[str], described("Attributes that never identify a person.")] = frozenset()
    retention: Annotated[str | None, described("Events older than this are erased, such as 400d or 2y.")] = None

    def __post_init__(self) -> None:
        if self.retention is not None:
            duration(self.retention)


PRIVACY = Section("privacy", Privacy, Privacy)
