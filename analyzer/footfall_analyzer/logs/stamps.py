"""Reads timestamps, with Python's own `strptime` and yet in bulk.

The minutes and seconds are taken out of all stamps at once. What is left names an hour, and a log has few of those.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, cached_property, lru_cache

ISO, EPOCH = "iso", "epoch"
SECOND = 1_000_000
DAY = 86_400 * SECOND
MAX_STAMP = 64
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
_EPOCH = re.compile(r" *(0{9,10}|0{12,13}|0{15,16}|0{18,19})(\.0+)? *")
_CLOCK = re.compile(r"(?P<head>.*)%M(?:(?P<colon>[:.\-]?)%S(?:(?P<comma>[.,:]?)%f)?)?(?P<tail>.*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Hour:
    """In microseconds since 1970: in UTC if the stamp told its zone, and otherwise as the wall clock showed it."""

    start: int
    is_utc: bool


@dataclass(frozen=True, slots=True)
class Field:
    """Digits of a stamp that only add to its hour."""

    places: list[int]
    unit: int
    most: int


class Stamps:
    """A log's timestamp formats, which are tried in turn."""

    def __init__(self, formats: Sequence[str], zone: tzinfo) -> None:
        self.formats = [_checked(format) for format in formats]
        self.zone = zone
        self.hour = lru_cache(maxsize=1 << 16)(self._hour)

    @property
    def lacks_year(self) -> bool:
        return any(map(_lacks_year, self.formats))

    def fields(self, shape: str) -> list[Field]:
        """For a stamp whose digits are all written as 0."""
        if EPOCH in self.formats and (found := _EPOCH.fullmatch(shape)):
            # Its length tells whether it counts seconds, or thousandths, millionths or billionths of them.
            places = [place for place, character in enumerate(shape) if character == "0"]
            whole = 9 + len(found[1]) % 3
            return [Field(places[:whole], SECOND, 10**10), *_fraction(places[whole:])]
        for clock in filter(None, map(_clock, self.formats)):
            if found := clock.match(shape):
                minute, second, fraction = (list(range(*found.span(group))) for group in (1, 2, 3))
                return [Field(minute, 60 * SECOND, 59), Field(second, SECOND, 60), *_fraction(fraction)]
        return []

    def _hour(self, text: str, latest: int) -> Hour | None:
        """A stamp with no year takes the last one that does not put it after `latest`."""
        if EPOCH in self.formats and _EPOCH.fullmatch(text):
            return Hour(0, is_utc=True)
        for format in self.formats:
            for moment in self._readings(_decoded(text), format, latest):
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
                # Some writers leave out a fraction of zero, and some give more digits than strptime takes.
                for each in (format, re.sub("[.,:]%f", "", format)):
                    with suppress(ValueError):
                        stamp = year + re.sub(r"(?<=[.,:]0{6})0+", "", text)
                        yield datetime.strptime(stamp, "%Y " * bool(year) + each)  # noqa: DTZ007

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
    return " +" if token.isspace() else re.escape(re.sub("[0-9]", "0", token).encode().decode("latin-1"))


@cache
def _clock(format: str) -> re.Pattern[str] | None:
    """Finds the minute, the second and the fraction in a stamp."""
    if format == ISO:
        return re.compile(r" *0000-00-00[T ]00:(00):(00)(?:[.,](0+))?(?!0)")
    clock = _CLOCK.fullmatch(format)
    if not clock or re.search("%[fSz%]", clock["head"]) or re.search("%[fS]", clock["tail"]):
        return None
    head = "".join(_SHAPES.get(token) or _literal(token) for token in _TOKEN.findall(clock["head"]))
    second = "()" if clock["colon"] is None else f"{_literal(clock['colon'])}(00?)"
    fraction = "()" if clock["comma"] is None else f"(?:{_literal(clock['comma'])}(0+))?"
    return re.compile(f" *{head}(00?){second}{fraction}(?!0)")


def _fraction(places: list[int]) -> list[Field]:
    """Digits past the microsecond count for nothing."""
    parts = [(places[:6], 10 ** (6 - len(places[:6]))), (places[6:], 0)]
    return [Field(part, unit, 1 << 62) for part, unit in parts if part]


def _decoded(text: str) -> str:
    """Stamps come with a character for each byte, so that places in them are places in the column."""
    return text.encode("latin-1").decode(errors="replace").strip()
