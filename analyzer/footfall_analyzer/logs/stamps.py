"""Reads timestamps, with Python's own `strptime` and yet in bulk.

The engine takes the minutes and seconds out of each stamp. What is left names an hour, and a log has few of those.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property, lru_cache

ISO, EPOCH = "iso", "epoch"
SECOND = 1_000_000
DAY = 86_400 * SECOND
FIRST_YEAR, LAST_YEAR = 1970, 2199

_ZERO = datetime(1970, 1, 1, tzinfo=UTC)
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y", "%e": "%d", "%h": "%b", "%:z": "%z"}
_TOKEN = re.compile(r"%:?.?|\s+|.", re.DOTALL)
_SHAPES = {
    **dict.fromkeys(["%m", "%d", "%H", "%I"], "[0-9]{1,2}"),
    **dict.fromkeys(["%a", "%A", "%b", "%B", "%p", "%Z"], "[A-Za-z]+"),
    "%Y": "[0-9]{4}",
    "%y": "[0-9]{2}",
    "%j": "[0-9]{1,3}",
}
_DIRECTIVES = {*_SHAPES, "%M", "%S", "%f", "%z", "%%"}
_CLOCK = re.compile(r"(?P<head>.*)%M(?:(?P<colon>[:.\-]?)%S(?:(?P<comma>[.,:]?)%f)?)?(?P<tail>.*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Hour:
    """In microseconds since 1970: in UTC if the stamp told its zone, and otherwise as the wall clock showed it."""

    start: int
    is_utc: bool


class Stamps:
    """A log's timestamp formats. The first is read in bulk, and any others stamp by stamp."""

    def __init__(self, formats: Sequence[str], zone: tzinfo) -> None:
        self.formats = [_checked(format) for format in formats]
        self.zone = zone
        self.hour = lru_cache(maxsize=1 << 16)(self._hour)

    @property
    def lacks_year(self) -> bool:
        return any(map(_lacks_year, self.formats))

    @cached_property
    def split(self) -> tuple[str, str]:
        """A pattern and its replacement, which turn a stamp into four lines: hour, minute, second and fraction."""
        format = self.formats[0]
        if format == ISO:
            head = "[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:"
            return _split(f"({head})([0-9]{{2}}):([0-9]{{2}})(?:[.,]([0-9]+))?", "00:00")
        clock = _CLOCK.fullmatch(format)
        if not clock or re.search("%[fSz%]", clock["head"]) or re.search("%[fS]", clock["tail"]):
            return "^$", ""
        head = "".join(_SHAPES.get(token) or _literal(token) for token in _TOKEN.findall(clock["head"]))
        pattern, zeros = f"({head})([0-9]{{1,2}})", "00"
        if clock["colon"] is not None:
            pattern += f"{_literal(clock['colon'])}([0-9]{{1,2}})"
            zeros += f"{clock['colon']}00"
        if clock["comma"] is not None:
            pattern += "(?:[.,:]([0-9]+))?" if clock["comma"] else "([0-9]+)"
            zeros += f"{clock['comma']}0"
        return _split(pattern + "()" * [clock["colon"], clock["comma"]].count(None), zeros)

    def _hour(self, text: str, latest: int) -> Hour | None:
        """A stamp with no year takes the last one that does not put it after `latest`."""
        if text == "\t":  # The engine has read an epoch, and all of it is in the offset.
            return Hour(0, is_utc=True)
        for format in self.formats:
            for moment in self._readings(text.strip(), format, latest):
                if FIRST_YEAR <= moment.year <= LAST_YEAR:
                    start = (moment.replace(tzinfo=moment.tzinfo or UTC) - _ZERO) // timedelta(microseconds=1)
                    if not _lacks_year(format) or start <= latest:
                        return Hour(start, moment.tzinfo is not None)
        return None

    def _readings(self, text: str, format: str, latest: int) -> Iterator[datetime]:
        if format == ISO:
            with suppress(ValueError):
                if len(text) > len("2000-01-01"):
                    yield datetime.fromisoformat(text.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-"))
        elif format != EPOCH:
            if "%Z" in format:
                text = re.sub(r"\b[A-Z]{1,5}\b", lambda name: self._abbreviations.get(name[0], name[0]), text)
                format = format.replace("%Z", "%z")
            last = (_ZERO + timedelta(microseconds=latest)).year
            # Eight years reach back to a 29 February.
            years = [f"{year} " for year in range(last, last - 9, -1)] if _lacks_year(format) else [""]
            for year in years:
                with suppress(ValueError):
                    yield datetime.strptime(year + text, "%Y " * bool(year) + format)  # noqa: DTZ007

    @cached_property
    def _abbreviations(self) -> dict[str, str]:
        """Names such as CST mean several zones, so only those of the log's own zone are known."""
        year = datetime.now(UTC).year
        seasons = [datetime(year, month, 1, tzinfo=self.zone) for month in (1, 7)]
        return {"UTC": "Z", "GMT": "Z"} | {f"{season:%Z}": f"{season:%z}" for season in seasons}


def _checked(format: str) -> str:
    if format.lower() in (ISO, "iso8601", "rfc3339"):
        return ISO
    if (format.lower() in (EPOCH, "unix", "%s.%f") and "%S" not in format) or format == "%s":
        return EPOCH
    spelled = "".join(_SHORTHANDS.get(token, token) for token in _TOKEN.findall(format))
    used = [token for token in _TOKEN.findall(spelled) if token.startswith("%")]
    for token in used:
        if token not in _DIRECTIVES:
            raise ValueError(f"the timestamp {format!r} has {token}; use {' '.join(sorted(_DIRECTIVES))}")
        if token != "%%" and used.count(token) > 1:
            raise ValueError(f"the timestamp {format!r} has {token} twice; %m is the month and %M the minute")
    if "%j" not in used and not ("%d" in used and {"%m", "%b", "%B"}.intersection(used)):
        raise ValueError(f"the timestamp {format!r} has no day and month; write it as for strptime, or as iso or epoch")
    if "%I" in used and "%p" not in used:
        raise ValueError(f"the timestamp {format!r} has %I but no %p; %H is the hour from 0 to 23")
    return spelled


def _lacks_year(format: str) -> bool:
    return format not in (ISO, EPOCH) and "%y" not in format.lower()


def _literal(token: str) -> str:
    return " +" if token.isspace() else re.escape(token)


def _split(pattern: str, zeros: str) -> tuple[str, str]:
    return f"^ *{pattern}([^\n]*)$", f"\\1{zeros}\\5\n\\2\n\\3\n\\4"
