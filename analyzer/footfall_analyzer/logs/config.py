"""The `[[log]]` tables of footfall.toml, and the built-in formats that they can name."""

import codecs
import re
import tomllib
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

import msgspec

from footfall_agent.config import USER_NAMES
from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.config import Config, Name, Table, convert, described, listed, named_tables, time_zone
from footfall_analyzer.logs.patterns import Pattern
from footfall_analyzer.logs.stamps import EPOCH, ISO, Stamps

MAX_RULES = 1000
MAX_FOLLOWING_LINES = 1000

# Groups that say who and when, or that may hold any text. They never become attributes.
RESERVED = frozenset({"timestamp", "message", "exception", "user", "visitor", "customer", "user_agent"})

type Texts = str | list[str]


class Format(Table, frozen=True):
    """A file in `formats/`. A format with no pattern is JSON Lines."""

    description: str
    sample: str
    pattern: str | None = None
    fields: dict[str, Texts] = {}
    timestamp: Texts = ISO
    max_lines: int = MAX_FOLLOWING_LINES


@cache
def formats() -> dict[str, Format]:
    paths = sorted(Path(__file__).with_name("formats").glob("*.toml"))
    return {path.stem: convert(tomllib.loads(path.read_text(encoding="utf-8")), Format) for path in paths}


class Rule(Table, frozen=True, dict=True):
    """Each record that meets all the conditions gives one event."""

    name: Annotated[Name, described("The event's name.")]
    pattern: Annotated[str, described("Searched in the message. Named groups become attributes.")] = ""
    logger: Annotated[str | None, described("Only records of this logger.")] = None
    where: Annotated[dict[str, str], described("Groups of the line, each with a pattern for its whole value.")] = {}
    multiline: Annotated[bool, described("Search the following lines too, such as a stack trace.")] = False
    fields: Annotated[dict[str, Texts], described("For JSON Lines: attributes, each with the key that holds it.")] = {}
    sample: Annotated[Texts, described("Whole lines that must give this event, for `footfall check`.")] = []

    def __post_init__(self) -> None:
        try:
            _ = self.search, self.conditions
        except ValueError as error:
            raise ValueError(f"event {self.name!r}: {error}") from None
        if "timestamp" in self.groups:
            raise ValueError(f"event {self.name!r}: the group `timestamp` belongs in the log's pattern")

    @cached_property
    def search(self) -> Pattern:
        return Pattern(self.pattern)

    @cached_property
    def conditions(self) -> dict[str, Pattern]:
        return {group: Pattern(pattern) for group, pattern in self.where.items()}

    @property
    def groups(self) -> list[str]:
        return [*self.fields, *self.search.groups]

    @property
    def slots(self) -> list[str]:
        """The names of the values that a match gives. There is always one, so that a match is never empty."""
        return [*self.fields, *(self.search.groups or [""])]

    @property
    def literals(self) -> list[str]:
        """Texts of which every record that meets the rule holds at least one, if there are any."""
        conditions = [[self.logger] if self.logger else [], *(each.literals for each in self.conditions.values())]
        return next(filter(None, [self.search.literals, *conditions]), [])


class Log(Table, frozen=True, dict=True):
    """Files of one format, and the events in them."""

    name: Annotated[Name, described("What options and queues call this log.")]
    paths: Annotated[Texts, described("Files, folders and globs. {customer} stands for a customer's name.")] = []
    format: Annotated[str | None, described("A built-in format, instead of a pattern.")] = None
    pattern: Annotated[str | None, described("Matches a record's first line, and has a group `timestamp`.")] = None
    timestamp: Annotated[Texts | None, described("As for strptime, or iso, or epoch. A list is tried in turn.")] = None
    timezone: Annotated[str, described("The zone of stamps that name none, such as Europe/Paris.")] = "UTC"
    encoding: Annotated[str, described("The files' encoding, such as cp1252 or utf-16.")] = "utf-8"
    customer: Annotated[str | None, described("The customer, unless the path or the line names one.")] = None
    service: Annotated[str | None, described("The events' service. By default it is the log's name.")] = None
    fields: Annotated[dict[str, Texts], described("For JSON Lines: groups, each with the key that holds it.")] = {}
    max_lines: Annotated[
        Annotated[int, msgspec.Meta(ge=0, le=20_000)] | None,
        described("How many lines may follow a record's first. Further ones are rejected."),
    ] = None
    sample: Annotated[Texts, described("Lines that must be in this format, for `footfall check`.")] = []
    event: Annotated[list[Rule], described("The events to look for."), msgspec.Meta(max_length=MAX_RULES)] = []

    def __post_init__(self) -> None:
        try:
            self._check()
        except ValueError as error:
            raise ValueError(f"log {self.name!r}: {error}") from None

    def _check(self) -> None:
        _ = self.stamps, self.codec
        if "timestamp" not in self.groups:
            raise ValueError("the pattern needs a group (?P<timestamp>...)")
        if self.header and (self.fields or any(rule.fields for rule in self.event)):
            raise ValueError('`fields` is for format = "json"; in a pattern, use named groups')
        if people := self.all_groups.intersection(USER_NAMES) - RESERVED:
            raise ValueError(f"the group {min(people)!r} would be stored as it is; name it `user` to have it hashed")
        for path in listed(self.paths):
            if not path or "\0" in path or re.search(r"(?<!\$)\{(?!customer})", path):
                raise ValueError(f"the path {path!r} is not valid; only {{customer}} may be in braces")
        for rule in self.event:
            for group in [*rule.where, *["logger"] * (rule.logger is not None)]:
                if group not in self.groups:
                    raise ValueError(
                        f"event {rule.name!r}: the line has no group {group!r}{suggestion(group, self.groups)}"
                    )

    @cached_property
    def layout(self) -> Format:
        """The named format, with what this table sets itself."""
        if self.format is None and self.pattern is None:
            raise ValueError(f"give a `pattern`, or a `format`: {', '.join(formats())}")
        if self.format is not None and self.format not in formats():
            raise ValueError(f"there is no format {self.format!r}{suggestion(self.format, list(formats()))}")
        base = formats()[self.format] if self.format else Format(description="", sample="", timestamp=[ISO, EPOCH])
        return msgspec.structs.replace(
            base,
            pattern=base.pattern if self.pattern is None else self.pattern,
            fields=base.fields | self.fields,
            timestamp=self.timestamp or base.timestamp,
            max_lines=base.max_lines if self.max_lines is None else self.max_lines,
        )

    @cached_property
    def header(self) -> Pattern | None:
        """What a record's first line matches, or None for JSON Lines."""
        return None if self.layout.pattern is None else Pattern(self.layout.pattern)

    @property
    def groups(self) -> list[str]:
        return self.header.groups if self.header else list(self.layout.fields)

    @property
    def shared_groups(self) -> list[str]:
        """Those of the line that become attributes of every event."""
        return [group for group in self.groups if group not in RESERVED]

    @cached_property
    def all_groups(self) -> frozenset[str]:
        """Those of the line and those of any rule."""
        return frozenset(self.groups).union(*(rule.groups for rule in self.event))

    @cached_property
    def stamps(self) -> Stamps:
        return Stamps(listed(self.layout.timestamp), _zone(self.timezone))

    @cached_property
    def codec(self) -> str:
        return codec_named(self.encoding)


def codec_named(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except LookupError, ValueError:
        raise ValueError(f"there is no encoding {encoding!r}; try utf-8, cp1252 or utf-16") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def _zone(name: str) -> tzinfo:
    """Unlike an answer, a log may have a fixed offset."""
    with suppress(ValueError):
        return datetime.strptime(name, "%z").tzinfo or UTC
    return UTC if name.upper() in ("UTC", "Z") else time_zone(name)


LOGS = named_tables("log", tuple[Log, ...])


def read_logs(config: Config) -> dict[str, Log]:
    return {log.name: log for log in config.get(LOGS)}


def log_named(config: Config, name: str) -> Log:
    logs = read_logs(config)
    if name not in logs:
        raise UsageError(f"{config.path}: there is no log {name!r}{suggestion(name, list(logs))}")
    return logs[name]
