"""Columns, figures and periods in the words of somebody who does not read SQL."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta

from footfall_analyzer.plurals import counted
from footfall_analyzer.questions import Answer, Basis, Question
from footfall_analyzer.questions.answer import Cell, Kind
from footfall_analyzer.questions.parameters import as_typed

# Today counts as a day. These are whole weeks, so that the previous period has the same weekdays.
PERIODS = {
    "today": "Today",
    "6d": "Last 7 days",
    "27d": "Last 4 weeks",
    "90d": "Last 13 weeks",
    "1y": "Last 12 months",
    "": "All time",
}
DURATION_UNITS = ((86_400_000, "d"), (3_600_000, "h"), (60_000, "min"), (1_000, "s"), (1, "ms"))
NO_FIGURE = "\N{EN DASH}"

_BLANKS = {
    "attribute": "an attribute",
    "event": "a feature",
    "events": "some features",
    "interval": "an interval",
}
_LABELS = {
    "after": "Periods later",
    "calls": "Uses",
    "of_previous_percent": "Of the step before",
    "calls_percent": "Share of uses",
    "change_percent": "Change",
    "max": "Most",
    "p90": "9 in 10 up to",
    "p90_ms": "9 in 10 within",
    "percent": "Share",
    "unclosed": "Never closed",
    "unopened": "No start seen",
}


def label(name: str) -> str:
    if name in _LABELS:
        return _LABELS[name]
    words = re.sub(r"^(\w+)_percent$", r"share of \1", name).removesuffix("_ms").replace("_", " ")
    return sentence(re.sub(r"\bcalls\b", "uses", words))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def measure_of(answer: Answer, column: str) -> str:
    """The column's own name, or for a side of a comparison or their difference, that of what is compared."""
    if answer.compared_with and column in {*answer.layout.measures, "difference"}:
        return answer.layout.measures[0].partition(" (")[0]
    return column


def heading(answer: Answer, column: str) -> str:
    if not answer.compared_with or column not in answer.layout.measures:
        return label(column)
    sides = answer.basis, answer.compared_with
    index = answer.layout.measures.index(column)
    if not answer.sql:  # Two saved runs, which the columns name.
        side = f"run {column.rpartition(' (')[2].removesuffix(')')}"
    elif (sides[0].since, sides[0].until) == (sides[1].since, sides[1].until):
        side = whose(sides[index].customers, sides[index].groups, most=3)
    elif answer.request.compare == "previous":
        side = ("this period", "previous period")[index]
    else:
        side = covered(sides[index])
    return f"{label(measure_of(answer, column))}, {side}"


def written(value: Cell, kind: Kind = "number", measure: str = "", signed: bool = False) -> str:
    match value:
        case None:
            return NO_FIGURE
        case bool():
            return "Yes" if value else "No"
        case str() if kind in {"date", "time"}:
            return moment(value)
        case str():
            return value or "(none)"
    sign = "\N{MINUS SIGN}" if value < 0 else "+" if signed and value else ""
    if measure.endswith("_ms"):
        size, unit = duration_unit(abs(value))
        return f"{sign}{_number(round(abs(value) / size, 1) or abs(value))} {unit}"
    return f"{sign}{_number(abs(value))}{'%' if measure.endswith('percent') else ''}"


def duration_unit(milliseconds: float) -> tuple[int, str]:
    return next((unit for unit in DURATION_UNITS if milliseconds >= unit[0]), DURATION_UNITS[-1])


def moment(value: str | date) -> str:
    """A date, with its time unless that is midnight."""
    at = datetime.fromisoformat(str(value))
    return f"{at.day} {at:%b %Y, %H:%M}".removesuffix(", 00:00")


def ago(at: datetime | None) -> str:
    if at is None:
        return "never"
    seconds = (datetime.now(UTC) - at).total_seconds()
    for size, unit in ((86_400, "day"), (3_600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{counted(int(seconds // size), unit)} ago"
    return "just now"


def period(since: str, until: str) -> str:
    """A period as it was typed. People name the last day, where a request names the one after it."""
    if not until and since in PERIODS:
        return PERIODS[since]
    start, end = (moment(day) if (day := as_day(text)) else text for text in (since, last_day(until) or until))
    start, end = (re.sub(r"^(\d+)d$", r"\1 days ago", text) for text in (start, end))
    return f"{start} to {end}" if start and end else f"From {start}" if start else f"Up to {end}"


def covered(basis: Basis) -> str:
    since, until = ((at or "").replace("T00:00:00", " ").partition(" ")[0] for at in (basis.since, basis.until))
    return period(since[:10], until[:10] if as_day(until) else shifted(until[:10], 1))


def unit_for(since: str) -> str:
    """The step in time that gives a chart from then until now a readable number of points."""
    return "week" if since in {"", "1y"} else "day"


def compared(compare: str) -> str:
    kind, _, name = compare.partition("=")
    if name and kind in {"customer", "group"}:
        return name
    since, _, until = compare.partition("..")
    return {"previous": "previous period", "all": "all customers"}.get(compare) or period(since, until)


def titled(question: Question, given: Mapping[str, str]) -> str:
    """A question's title, even before its parameters are chosen."""
    values = {}
    for name, parameter in question.parameters.items():
        blank = _BLANKS.get(parameter.type, "…")
        starts = question.title.startswith(f"{{{name}}}")
        default = parameter.default if parameter.default is not None else sentence(blank) if starts else blank
        value = given.get(name) or as_typed(default)
        values[name] = value.replace(",", ", ") if parameter.type == "events" else value
    return question.titled(values).strip()


def whose(customers: tuple[str, ...], groups: tuple[str, ...], most: int = 2) -> str:
    if len(names := [*groups, *customers]) <= most:
        return ", ".join(names) or "all customers"
    return ", ".join(counted(len(each), noun) for each, noun in ((groups, "group"), (customers, "customer")) if each)


def as_day(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def shifted(text: str, days: int) -> str:
    day = as_day(text)
    return str(day + timedelta(days=days)) if day and date.min < day < date.max else ""


def last_day(until: str) -> str:
    return shifted(until, -1)


def _number(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.2f}".rstrip("0").removesuffix(".") if value >= 0.1 else f"{value:.2g}"
