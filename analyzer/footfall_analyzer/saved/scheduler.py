"""Makes the runs and pulls that are due.

Collectors need not agree on who does what. Each names its work after the schedule and the moment for which it is due,
so work that two of them both do is stored once.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from hashlib import sha256

from footfall_agent.errors import FootfallError
from footfall_analyzer.config import listed, time_zone
from footfall_analyzer.customers import FEATURES, read_directory, renamings
from footfall_analyzer.databases.pulling import failures, pull, wanted_by
from footfall_analyzer.databases.storing import Occasion
from footfall_analyzer.questions.scope import ANSWERS
from footfall_analyzer.saved.runs import ID_BYTES, list_runs, save
from footfall_analyzer.saved.schedules import SCHEDULES, Schedule
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.workspace import Workspace

RETRY_AFTER = timedelta(minutes=15)
BETWEEN_TRIGGERS = timedelta(seconds=30)
_TRIGGERED_AT_ONCE = 4


@dataclass(frozen=True, slots=True)
class Report:
    schedule: str
    errors: list[str]


@dataclass(frozen=True, slots=True)
class _Task:
    schedule: Schedule
    due: datetime
    customer: str = ""
    """Whose event asks for a pull. Empty for what the clock asks for."""

    @property
    def digest(self) -> bytes:
        return sha256(f"{self.schedule.name}\0{self.customer}\0{self.due.timestamp()}".encode()).digest()


@dataclass(frozen=True, slots=True)
class _Try:
    task: _Task
    time: datetime
    failed: bool


class Scheduler:
    """It remembers its tries only to save work: after a restart, the store tells what is left to do."""

    def __init__(self) -> None:
        self._last: dict[tuple[str, str], _Try] = {}

    def run_due(self, workspace: Workspace, now: datetime | None = None) -> list[Report]:
        """Call this every few seconds. Of the moments that passed while nobody called, only the last is made up."""
        zone = time_zone(workspace.config.get(ANSWERS).timezone)
        reports = []
        # Pulls go first, so that a question that is due with one sees it.
        for schedule in sorted(workspace.config.get(SCHEDULES), key=lambda schedule: not schedule.pull):
            moment = now or datetime.now(UTC)
            if (due := schedule.last_due(moment, zone)) and self._is_open(task := _Task(schedule, due), moment):
                reports.append(self._try(workspace, now, task))
            tasks = [task for task in _triggered(workspace, schedule, moment) if self._is_open(task, moment)]
            with ThreadPoolExecutor(_TRIGGERED_AT_ONCE) as pool:
                reports += pool.map(partial(self._try, workspace, now), tasks)
        return [report for report in reports if report]

    def _is_open(self, task: _Task, now: datetime) -> bool:
        if not (last := self._last.get((task.schedule.name, task.customer))):
            return True
        if last.task == task:
            return last.failed and now - last.time >= RETRY_AFTER
        return not task.customer or now - last.time >= BETWEEN_TRIGGERS

    def _try(self, workspace: Workspace, now: datetime | None, task: _Task) -> Report | None:
        now = now or datetime.now(UTC)
        try:
            errors = _pull(workspace, task, now) if task.schedule.pull else _ask(workspace, task)
        except FootfallError as error:
            errors = [str(error)]
        self._last[task.schedule.name, task.customer] = _Try(task, now, bool(errors))
        return None if errors is None else Report(task.schedule.name, errors)


def _triggered(workspace: Workspace, schedule: Schedule, now: datetime) -> Iterator[_Task]:
    if schedule.on:
        renamed = renamings(workspace.config.get(FEATURES))
        events = [renamed.get(name, name) for name in listed(schedule.on)]
        found = workspace.store.query(sql_beside(__file__, "triggers"), {"events": events, "now": now})
        yield from (_Task(schedule, ended, customer) for customer, ended in found.rows)


def _ask(workspace: Workspace, task: _Task) -> list[str] | None:
    """The errors, or None if there was nothing left to do. So too for `_pull`."""
    id = task.digest[:ID_BYTES].hex()
    if any(run.status == "ok" for run in list_runs(workspace.store, id=id)):
        return None
    save(workspace, task.schedule.request, task.schedule.name, id)
    return []


def _pull(workspace: Workspace, task: _Task, now: datetime) -> list[str] | None:
    choice = replace(task.schedule.choice, without=_pulled_since(workspace, task))
    if task.customer:
        if not wanted_by(workspace, choice)(task.customer):
            return None
        choice = replace(choice, customers=[task.customer], groups=())
    outcomes = pull(workspace, choice, Occasion(int.from_bytes(task.digest[:8]), now))
    return failures(outcomes) if outcomes else None


def _pulled_since(workspace: Workspace, task: _Task) -> set[str]:
    """The customers who have a snapshot of every query since the task was due, under all their names."""
    (database,) = task.schedule.choice.databases_in(workspace.config)
    asked = {"database": database.name, "queries": [query.name for query in database.query], "due": task.due}
    rows = workspace.store.query(sql_beside(__file__, "pulled"), asked).rows
    canonical = read_directory(workspace.store).canonical
    return {canonical(name) for name, _ in rows} - {canonical(name) for name, is_complete in rows if not is_complete}
