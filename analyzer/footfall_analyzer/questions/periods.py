"""The period of an answer, from the way people write dates."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from footfall_agent.errors import UsageError
from footfall_analyzer.config import duration

_YEARS = range(1900, 2300)  # What the engine's times can hold.


@dataclass(frozen=True, slots=True)
class Period:
    since: datetime | None
    until: datetime | None
    zone: ZoneInfo

    @classmethod
    def parse(cls, since: str, until: str, zone: ZoneInfo) -> Self:
        now = datetime.now(zone)
        period = cls(_moment(since, now) if since else None, _moment(until, now) if until else None, zone)
        if period.since and period.until and period.since >= period.until:
            raise UsageError(f"the period is empty: it starts at {since} and ends before {until}")
        return period

    def previous(self) -> Period:
        """As long a period, just before this one. Whole months are set against whole months."""
        if not self.since:
            raise UsageError("all time has no previous period: give --since")
        since, until = self.since, self.until or datetime.now(self.zone).replace(microsecond=0)
        if since >= until:
            raise UsageError("the period has not begun, so it has no previous one")
        if all(moment.day == 1 and moment.time() == time() for moment in (since, until)):
            year, month = divmod(2 * _months(since) - _months(until), 12)
            return Period(since.replace(year=year, month=month + 1), since, self.zone)
        length = until - since
        # Today is set against the same part of a day, and so days are set against whole days.
        back = timedelta(days=length.days + 1) if not self.until and since.time() == time() else length
        return Period(since - back, since - back + length, self.zone)

    def __str__(self) -> str:
        return f"{written(self.since)}..{written(self.until)}" if self.since or self.until else "all time"


def written(moment: datetime | None) -> str:
    """A moment as it can be typed: without a time of day if that is midnight."""
    return moment.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00") if moment else ""


def _months(moment: datetime) -> int:
    return moment.year * 12 + moment.month - 1


def _moment(text: str, now: datetime) -> datetime:
    try:
        moment = _parsed(text.strip(), now)
        if moment.year in _YEARS:
            return moment.astimezone(now.tzinfo)
    except ValueError:
        raise UsageError(
            f"{text!r} is not a date such as 2026-03-02, 2026-03, 2026-03-02T09:30 or today, nor a time ago such as 30d"
        ) from None
    raise UsageError(f"{text!r} is not between the years {_YEARS[0]} and {_YEARS[-1]}")


def _parsed(text: str, now: datetime) -> datetime:
    text = {"yesterday": "1d"}.get(text.lower(), text)
    midnight = datetime.combine(now, time(), now.tzinfo)
    if text.lower() == "today":
        return midnight
    if re.fullmatch(r"[0-9. ]+[a-z][0-9a-z. ]*(?<=[a-y])", text, re.IGNORECASE):
        ago = duration(text)
        if ago % timedelta(days=1) and text[-1] not in "yY":
            return now.astimezone(UTC).replace(microsecond=0) - ago
        return midnight - timedelta(days=ago.days)
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = f"{text}-01-01"[:10]
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
