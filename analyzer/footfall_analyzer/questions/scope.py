"""What an answer covers: a period, some customers, and how they are split."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import batched, chain
from typing import Annotated, Self

from footfall_agent.errors import UsageError
from footfall_agent.masks import SAFE_ATTRIBUTES
from footfall_analyzer.config import PRIVACY, Config, Section, Table, described, time_zone
from footfall_analyzer.customers import Directory
from footfall_analyzer.literals import literal
from footfall_analyzer.questions.periods import Period
from footfall_analyzer.questions.request import Request
from footfall_analyzer.summaries import Cover
from footfall_analyzer.summaries.months import Span

NO_GROUP = "(none)"
_ALWAYS = Span(datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC))


class Answers(Table, frozen=True):
    """How questions are answered."""

    timezone: Annotated[str, described("Where days, weeks and months begin, such as Europe/Amsterdam.")] = "UTC"

    def __post_init__(self) -> None:
        time_zone(self.timezone)


ANSWERS = Section("answers", Answers, Answers)


@dataclass(frozen=True, slots=True)
class Scope:
    period: Period
    directory: Directory
    safe: frozenset[str]
    customers: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    by: str = ""
    """Empty when customers are pooled; else `customer`, or the path of a group."""
    cover: Cover = field(default_factory=Cover, compare=False)

    @classmethod
    def of(cls, request: Request, config: Config, directory: Directory, default_split: str = "") -> Self:
        try:
            zone = time_zone(request.timezone or config.get(ANSWERS).timezone)
        except ValueError as error:
            raise UsageError(str(error)) from None
        by = request.by or default_split or "none"
        return cls(
            Period.parse(request.since, request.until, zone),
            directory,
            SAFE_ATTRIBUTES | config.get(PRIVACY).safe,
            tuple(dict.fromkeys(map(directory.canonical, request.customers))),
            tuple(dict.fromkeys(map(directory.group, request.groups))),
            "" if by == "none" else by if by == "customer" else directory.group(by),
        )

    @property
    def members(self) -> list[str] | None:
        """The customers who count, or None for all."""
        if not self.customers and not self.groups:
            return None
        return sorted(set(self.customers).union(*map(self.directory.members, self.groups)))

    @property
    def split_column(self) -> str:
        return {"": "", "customer": "customer"}.get(self.by, "group")

    def segment_of(self, customer: str) -> str:
        return customer if self.by == "customer" else self.directory.split(self.by).get(customer, NO_GROUP)

    @property
    def span(self) -> Span:
        since, until = self.period.since or _ALWAYS.since, self.period.until or _ALWAYS.until
        return Span(since.astimezone(UTC), until.astimezone(UTC))

    @property
    def summaries(self) -> Cover:
        """The months and days that are read from summaries."""
        return self.cover.within(self.span)

    def narrowed_to(self, customers: list[str]) -> Scope:
        return replace(self, customers=tuple(customers), groups=(), by="")

    def terms(self) -> Mapping[str, str]:
        """The constants and functions, in SQL, through which relations and questions keep to the scope."""
        since, until, zone = self.period.since, self.period.until, literal(self.period.zone.key)
        members, summaries = self.members, self.summaries
        return {
            **self.directory.terms(),
            "period_since": literal(since) if since else "toDateTime64('1900-01-01', 6, 'UTC')",
            "period_until": literal(until) if until else "toDateTime64('2299-12-31', 6, 'UTC')",
            "in_period": _is_in([self.span]),
            "has_since": literal(since is not None),
            "to_read": _is_in(_gaps(self.span, [*summaries.months, *summaries.days])),
            "outside_months": _is_in(_gaps(self.span, summaries.months)),
            "is_valid": f"((s, z) -> s IN {literal(sorted(summaries.stamps))} AND z = {zone})",
            "is_summarised": _is_in(_runs(summaries.days)),
            "in_scope": f"(c -> {'true' if members is None else f'c IN {literal(members)}'})",
            "is_split": literal(bool(self.by)),
            "segment_of": f"(c -> {self._segment()})",
            "in_zone": "(t -> t)" if self.period.zone.key == "UTC" else f"(t -> toTimeZone(t, {zone}))",
            "safe_attributes": literal(sorted(self.safe)),
        }

    def _segment(self) -> str:
        if self.by in {"", "customer"}:
            return "c" if self.by else "''"
        split = self.directory.split(self.by)
        return f"transform(c, {literal(list(split))}, {literal(list(split.values()))}, {literal(NO_GROUP)})"


def _runs(spans: Collection[Span]) -> list[Span]:
    """Spans that follow each other, joined."""
    starts, ends = {span.since for span in spans}, {span.until for span in spans}
    return list(map(Span, sorted(starts - ends), sorted(ends - starts), strict=True))


def _gaps(whole: Span, spans: Collection[Span]) -> list[Span]:
    """The engine skips parts by the times that a condition allows, and not by those that it rules out."""
    bounds = [whole.since, *chain.from_iterable(_runs(spans)), whole.until]
    return [Span(since, until) for since, until in batched(bounds, 2, strict=True) if since < until]


def _is_in(spans: Collection[Span]) -> str:
    """A function in SQL, of a time."""

    def condition(span: Span) -> str:
        bounds = zip((">=", "<"), span, _ALWAYS, strict=True)
        return " AND ".join(f"t {sign} {literal(moment)}" for sign, moment, end in bounds if moment != end) or "true"

    return f"(t -> {' OR '.join(map(condition, spans)) or 'false'})"
