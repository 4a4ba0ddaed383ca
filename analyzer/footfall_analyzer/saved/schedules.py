"""The `[[schedule]]` tables of footfall.toml."""

from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import Annotated
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from footfall_agent.errors import UsageError
from footfall_analyzer.config import Config, ShortName, Table, described, duration, named_tables
from footfall_analyzer.databases.choosing import Choice
from footfall_analyzer.questions import Request, read_catalogue
from footfall_analyzer.questions.compose import values_of
from footfall_analyzer.questions.parameters import Given, as_typed
from footfall_analyzer.questions.periods import Period

MAX_SCHEDULES = 1000
_A_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)


class Schedule(Table, frozen=True):
    """A question to save, or a database to pull, while `footfall serve` runs."""

    name: ShortName
    question: Annotated[str, described("The question to ask and save.")] = ""
    pull: Annotated[str, described("The name of the [[database]] to pull.")] = ""
    every: Annotated[str, described("A length of time such as 1h, counted from a Monday's midnight, UTC.")] = ""
    cron: Annotated[str, described("A cron expression such as 0 6 * * MON, in the time zone of [answers].")] = ""
    on: Annotated[ShortName | tuple[ShortName, ...], described("Events after which their customer is pulled.")] = ()
    queries: Annotated[tuple[ShortName, ...], described("The queries to pull, if not all.")] = ()
    customers: Annotated[tuple[ShortName, ...], described("Only these customers.")] = ()
    groups: Annotated[tuple[ShortName, ...], described("Only the customers in these groups.")] = ()
    parameters: Annotated[dict[str, Given], described("The question's parameters.")] = {}
    since: Annotated[str, described("As for `footfall ask`. A time ago, such as 7d, moves with each run.")] = ""
    until: Annotated[str, described("As for `footfall ask`, such as today.")] = ""
    by: Annotated[str, described("As for `footfall ask`.")] = ""
    compare: Annotated[str, described("As for `footfall ask`.")] = ""

    def __post_init__(self) -> None:
        if bool(self.question) == bool(self.pull):
            raise ValueError("give either question or pull")
        for key in ("on", "queries") if self.question else ("parameters", "since", "until", "by", "compare"):
            if getattr(self, key):
                raise ValueError(f"{key} does not apply to a {'question' if self.question else 'pull'}")
        if (self.every and self.cron) or not (self.every or self.cron or self.on):
            raise ValueError(f"say when, with either every or cron{', or with on' if self.pull else ''}")
        if self.every and duration(self.every) < timedelta(seconds=1):
            raise ValueError("every must be at least 1s")
        try:
            self.last_due(datetime.now(UTC), ZoneInfo("UTC"))
        except CronSimError as error:
            raise ValueError(f"{self.cron!r} is not a cron expression such as '0 6 * * MON': {error}") from None

    def last_due(self, now: datetime, zone: ZoneInfo) -> datetime | None:
        """Every collector finds the same moment, which is what tells that they make the same run."""
        if self.every:
            return now - (now - _A_MONDAY) % duration(self.every)
        if not self.cron:
            return None
        if not (before := next(CronSim(self.cron, now.astimezone(zone), reverse=True), None)):
            return None
        # Looking back skips this very second, and in the hour that clocks repeat, what was due the first time round.
        since = takewhile(lambda due: due.astimezone(UTC) <= now, CronSim(self.cron, before))
        return [before, *since][-1].astimezone(UTC)

    @property
    def request(self) -> Request:
        parameters = {name: as_typed(value) for name, value in self.parameters.items()}
        return Request(
            self.question, parameters, self.customers, self.groups, self.since, self.until, self.by, self.compare
        )

    @property
    def choice(self) -> Choice:
        return Choice([self.pull], self.queries, self.customers, self.groups)


SCHEDULES = named_tables("schedule", tuple[Schedule, ...], MAX_SCHEDULES)


def check_schedules(config: Config) -> None:
    """Refuse now what would otherwise fail only when it is due."""
    catalogue = read_catalogue(config)
    for schedule in config.get(SCHEDULES):
        try:
            if schedule.pull:
                schedule.choice.databases_in(config)
            else:
                values_of(catalogue[schedule.question], schedule.request.parameters)
                Period.parse(schedule.since, schedule.until, ZoneInfo("UTC"))
        except UsageError as error:
            raise UsageError(f"{config.path}: the schedule {schedule.name!r}: {error}") from None
