"""The job that runs `[[schedule]]` tables."""

import structlog

from footfall_analyzer.saved.scheduler import Scheduler
from footfall_analyzer.workspace import Workspace

log = structlog.get_logger()


class Scheduled:
    """Follows edits to footfall.toml, so a new schedule needs no restart."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._scheduler = Scheduler()

    def run(self) -> None:
        self._workspace = self._workspace.refreshed()
        for report in self._scheduler.run_due(self._workspace):
            for error in report.errors:
                log.error("a schedule failed", schedule=report.schedule, error=error)
            if not report.errors:
                log.info("a schedule ran", schedule=report.schedule)
