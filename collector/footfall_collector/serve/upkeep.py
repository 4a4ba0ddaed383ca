"""What the server does for the workspace while it runs."""

import structlog

from footfall_analyzer.drain import drain
from footfall_analyzer.erasing import apply_retention
from footfall_analyzer.questions import prepare
from footfall_analyzer.saved.scheduler import Scheduler
from footfall_analyzer.store.merging import merge_months
from footfall_analyzer.workspace import Workspace
from footfall_collector.serve.jobs import Job

log = structlog.get_logger()


def upkeep_jobs(workspace: Workspace) -> list[Job]:
    store, scheduler = workspace.store, Scheduler()

    def follow_configuration() -> None:
        """While the file has a mistake, the other jobs go on with what it said before."""
        nonlocal workspace
        workspace = workspace.refreshed()

    def run_schedules() -> None:
        for report in scheduler.run_due(workspace):
            (log.error if report.errors else log.info)("ran a schedule", name=report.schedule, errors=report.errors)

    def merge_and_summarise() -> None:
        merge_months(store)
        prepare(workspace)

    return [
        Job("configuration", 2, follow_configuration),
        Job("drain", 2, lambda: drain(store)),
        Job("schedules", 5, run_schedules),
        Job("retention", 300, lambda: apply_retention(store, workspace.config)),
        Job("merging", 300, merge_and_summarise),
    ]
