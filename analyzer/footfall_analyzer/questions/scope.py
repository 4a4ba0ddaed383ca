"""What an answer covers: a period, some customers, and how they are split."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

from footfall_agent.errors import UsageError
from footfall_agent.masks import SAFE_ATTRIBUTES
from footfall_analyzer import summaries
from footfall_analyzer.config import PRIVACY, Config, Section, Table, described
from footfall_analyzer.customers import Directory
from footfall_analyzer.literals import literal
from footfall_analyzer.questions.periods import Period, time_zone
from footfall_analyzer.questions.request import Request
from footfall_analyzer.store import Store

NO_GROUP = "(none)"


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
    summaries: Mapping[int, int] = field(default_factory=dict, compare=False)
    """The months that are read from summaries, with their stamps."""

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

    def summarised(self, store: Store) -> Scope:
        period = self.period
        return replace(self, summaries=summaries.usable(store, period.zone.key, period.since, period.until))

    def narrowed_to(self, customers: list[str]) -> Scope:
        return replace(self, customers=tuple(customers), groups=(), by="")

    def terms(self) -> Mapping[str, str]:
        """The constants and functions, in SQL, through which relations and questions keep to the scope."""
        since, until, zone = self.period.since, self.period.until, literal(self.period.zone.key)
        bounds = [f"t {sign} {literal(moment)}" for sign, moment in ((">=", since), ("<", until)) if moment]
        unsummarised = [f"toYYYYMM(t) NOT IN {literal(list(self.summaries))}"] if self.summaries else []
        members = self.members
        return {
            **self.directory.terms(),
            "period_since": literal(since) if since else "toDateTime64('1900-01-01', 6, 'UTC')",
            "period_until": literal(until) if until else "toDateTime64('2299-12-31', 6, 'UTC')",
            "in_period": f"(t -> {' AND '.join(bounds) or 'true'})",
            "has_since": literal(since is not None),
            "to_read": f"(t -> {' AND '.join([*bounds, *unsummarised]) or 'true'})",
            "is_valid": f"((s, z) -> s IN {literal(list(self.summaries.values()))} AND z = {zone})",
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
