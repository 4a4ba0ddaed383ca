"""Fills the demo's store from every kind of source, by the same functions as the commands."""

import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from itertools import chain

import msgspec

from footfall.demo import history
from footfall.demo.databases import write_databases
from footfall.demo.folder import SERVICE
from footfall_agent.errors import FootfallError
from footfall_analyzer.config import PRIVACY
from footfall_analyzer.databases.pulling import failures, pull
from footfall_analyzer.databases.storing import Occasion
from footfall_analyzer.drain import drain
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.logs.ingest import ingest
from footfall_analyzer.logs.selection import Selection
from footfall_analyzer.useragents import describe_user_agent
from footfall_analyzer.workspace import Workspace
from footfall_collector.json_events import Delivery, decode_events

_PULLED_DAYS_AGO = (84, 56, 28, 0)


def run_under_agent(workspace: Workspace) -> int:
    command = [sys.executable, "-P", "-m", "footfall", "run", "--", sys.executable, "-P", "-m", "footfall.demo.traffic"]
    environment = os.environ | {"FOOTFALL_HOME": str(workspace.store.home)}
    if subprocess.run(command, cwd=workspace.config.folder, env=environment).returncode:
        raise FootfallError("the demo's helpdesk failed")
    return drain(workspace.store)


def ingest_logs(workspace: Workspace) -> int:
    reports = ingest(workspace.store, workspace.config, Selection.of((), (), (), "", ""), ())
    _require_none([report.problem for report in reports if report.problem])
    return sum(report.tally.events for report in reports if report.tally)


def receive_browser_events(workspace: Workspace) -> int:
    def received(user_agent: str, sent: list[dict[str, object]]) -> list[Event]:
        body = msgspec.json.encode([event | {"service": SERVICE} for event in sent])
        return decode_events(body, Delivery(workspace.store.key, "browser", attributes=describe_user_agent(user_agent)))

    events = list(chain.from_iterable(received(*visit) for visit in history.browser_events()))
    write_events(workspace.store, events, workspace.config.get(PRIVACY).safe)
    return len(events)


def pull_settings(workspace: Workspace) -> int:
    values = 0
    for days_ago in _PULLED_DAYS_AGO:
        write_databases(workspace.config.folder / "databases", days_ago)
        outcomes = pull(workspace, occasion=Occasion(time=datetime.now(UTC) - timedelta(days=days_ago)))
        _require_none(failures(outcomes))
        values += sum(outcome.rows for outcome in outcomes)
    return values


def _require_none(problems: list[str]) -> None:
    if problems:
        raise FootfallError(f"the demo could not read its own data: {problems[0]}")
