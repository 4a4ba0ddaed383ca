"""Recognises the form of a log's timestamps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC

from footfall_analyzer.logs.stamps import EPOCH, ISO, Stamps

_FIRST_CHARACTERS = 120
_LATEST = 4_000_000_000_000_000
_TIME = r"\d+:\d\d:\d\d"
_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?"

# Each is a pattern for the date and what follows it up to the time, and the formats that it may be in.
_DATES = {
    r"\d{4}-\d+-\d+ ": ["%Y-%m-%d "],
    r"\d{4}/\d+/\d+ ": ["%Y/%m/%d "],
    r"\d{4}\.\d+\.\d+ ": ["%Y.%m.%d "],
    r"\d+/\d+/\d{4} ": ["%d/%m/%Y ", "%m/%d/%Y "],
    r"\d+-\d+-\d{4} ": ["%d-%m-%Y ", "%m-%d-%Y "],
    r"\d+\.\d+\.\d{4} ": ["%d.%m.%Y "],
    r"\d+/\d+/\d\d ": ["%y/%m/%d ", "%d/%m/%y ", "%m/%d/%y "],
    r"\d+/\w{3}/\d{4}:": ["%d/%b/%Y:"],
    r"\d+/\w{3}/\d{4} ": ["%d/%b/%Y "],
    r"\d+-\w{3}-\d{4} ": ["%d-%b-%Y "],
    r"\d+ \w{3} \d{4} ": ["%d %b %Y "],
    r"\w{3} \d+, \d{4} ": ["%b %d, %Y "],
    r"\w{3} +\d+ \d{4} ": ["%b %d %Y "],
    r"\w{3} +\d+ ": ["%b %d "],
    r"\d\d-\d\d ": ["%m-%d "],
}
_WHOLE = {
    _ISO: [ISO],
    f"{_ISO}Z": [ISO],
    rf"{_ISO}(?: UTC|Z| ?[+-]\d\d:?\d\d)?": [ISO],
    rf"\w{{3}} \w{{3}} +\d+ {_TIME}(?:\.\d+)? \d{{4}}": ["%a %b %d %H:%M:%S.%f %Y"],
    rf"\w{{3}} \w{{3}} +\d+ {_TIME} [A-Z]+ \d{{4}}": ["%a %b %d %H:%M:%S %Z %Y"],
    r"\d{8} \d\d:\d\d:\d\d": ["%Y%m%d %H:%M:%S"],
    r"\d{6} \d{6}": ["%y%m%d %H%M%S"],
    r"1\d{9}(?:\d{3})*(?:\.\d+)?": [EPOCH],
}
_CLOCKS = {
    f"{_TIME} [AP]M": "%I:%M:%S %p",
    rf"{_TIME} [+-]\d{{4}}": "%H:%M:%S %z",
    rf"{_TIME}\.\d+": "%H:%M:%S.%f",
    rf"{_TIME},\d+": "%H:%M:%S,%f",
    rf"{_TIME}:\d+": "%H:%M:%S:%f",
    _TIME: "%H:%M:%S",
    r"\d+:\d\d": "%H:%M",
}


@dataclass(frozen=True, slots=True)
class StampForm:
    pattern: str
    formats: list[str]
    """More than one if the sample does not tell the day from the month."""

    def find(self, line: str) -> re.Match[str] | None:
        return re.search(rf"(?<![\d/]){self.pattern}(?!\d)", line[:_FIRST_CHARACTERS])

    @property
    def doubts(self) -> list[str]:
        if len(self.formats) == 1:
            return []
        return [f"Check `timestamp`: the dates that were sampled could also be {' or '.join(self.formats[1:])}."]


def stamp_form(lines: Sequence[str]) -> StampForm | None:
    """The form that most lines have; of equal ones, the one that starts first and takes in most."""
    few = lines[:: len(lines) // 300 + 1]
    scored = []
    for form in _forms():
        if found := list(filter(None, map(form.find, few))):
            valid = [match for match in found if _reads(form.formats, match[0])]
            scored.append(
                ((len(valid), -sum(match.start() for match in valid), sum(len(match[0]) for match in valid)), form)
            )
    if not scored or not (best := max(scored, key=lambda each: each[0]))[0][0]:
        return None
    form = best[1]
    if len(form.formats) == 1:
        return form
    days = {match[0].partition(" ")[0]: match[0] for match in map(form.find, lines) if match}
    counts = {format: sum(_reads([format], stamp) for stamp in days.values()) for format in form.formats}
    return StampForm(form.pattern, [format for format, count in counts.items() if count == max(counts.values())])


def _forms() -> Iterator[StampForm]:
    yield from (StampForm(pattern, formats) for pattern, formats in _WHOLE.items())
    for date, formats in _DATES.items():
        for clock, time in _CLOCKS.items():
            yield StampForm(date + clock, [format + time for format in formats])


def _reads(formats: list[str], stamp: str) -> bool:
    return formats == [EPOCH] or Stamps(formats, UTC).hour(stamp, _LATEST) is not None
