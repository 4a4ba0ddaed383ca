"""Finds where a series would mislead: steps with no data, and ends that cover only part of a day, week or month."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from footfall_analyzer.questions import Answer, Basis
from footfall_analyzer.questions.answer import Cell

_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def with_gaps(times: Sequence[Cell]) -> list[Cell]:
    """Ordered times, with None where some are missing, since no data is not zero. Months differ, hence the margin."""
    moments = {at: datetime.fromisoformat(at).replace(tzinfo=None) for at in times if isinstance(at, str)}
    apart = {later: moments[later] - moments[earlier] for earlier, later in pairwise(moments)}
    step = min(filter(None, apart.values()), default=timedelta())
    return [each for at in moments for each in ([None, at] if apart.get(at, step) > 1.5 * step else [at])]


def step_of(answer: Answer) -> str:
    step = answer.request.parameters.get("period", "")
    return step if step in {"day", "week", *_MONTHS} else ""


def partial_steps(answer: Answer, side: Basis | None) -> set[Cell]:
    """As dates on the chart, where the second side of a comparison has been moved to the first."""
    if side is None or not (step := step_of(answer)):
        return set()
    return {
        _start(drawn.date(), step).isoformat()
        for drawn, own in zip(_ends(answer.basis), _ends(side), strict=True)
        if drawn and own and (own.time() != time() or own.date() != _start(own.date(), step))
    }


def _ends(basis: Basis) -> tuple[datetime | None, datetime]:
    now = datetime.now(ZoneInfo(basis.timezone))
    since, until = (datetime.fromisoformat(moment) if moment else None for moment in (basis.since, basis.until))
    return since, min(until or now, now)


def _start(day: date, step: str) -> date:
    if step in _MONTHS:
        return day.replace(month=day.month - (day.month - 1) % _MONTHS[step], day=1)
    return day - timedelta(days=day.weekday() if step == "week" else 0)
