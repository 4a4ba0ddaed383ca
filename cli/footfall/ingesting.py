"""Runs `footfall ingest`, with a progress bar, a summary by file, and what went wrong."""

import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from footfall.terminal import print_table, printable, warn
from footfall_analyzer.config import Config, listed
from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.following import PAUSE_SECONDS, follow
from footfall_analyzer.logs.ingest import Progress, ingest, selected_logs
from footfall_analyzer.logs.reports import FileReport
from footfall_analyzer.logs.selection import Selection
from footfall_analyzer.logs.tally import Tally
from footfall_analyzer.plurals import counted
from footfall_analyzer.store import Result, Store, StoreUnavailable, open_store

MAX_FILES_LISTED = 100


def read_files(
    store: Store, config: Config, selection: Selection, paths: Sequence[str], every_file: bool
) -> list[FileReport]:
    with _progress_bar() as progress:
        reports = ingest(store, config, selection, paths, progress)
    _print_summary(reports, selected_logs(config, selection, paths), every_file)
    return reports


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress()
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn()
    with progress.Progress("Reading logs", *columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield Progress(
            expect=lambda size: bar.update(task, total=(bar.tasks[0].total or 0) + size),
            advance=lambda size: bar.advance(task, size),
        )


def _print_summary(reports: Sequence[FileReport], logs: Sequence[Log], every_file: bool) -> None:
    read = [(report, report.tally) for report in reports if report.tally]
    copies = [report for report in reports if report.copy_of]
    most = None if every_file else MAX_FILES_LISTED
    if read:
        rows = [(report.path, report.customer, *_counts(tally)) for report, tally in read[:most]]
        if others := read[len(rows) :]:
            rows.append((f"{len(others)} more (see --all)", "", *_counts(sum((tally for _, tally in others), Tally()))))
        if len(read) > 1:
            rows.append(("total", "", *_counts(sum((tally for _, tally in read), Tally()))))
        print_table(Result(("file", "customer", "records", "events", "rejected", "skipped"), rows))
    for report in copies[:most]:
        print(printable(f"{report.path} repeats {report.copy_of}, and counts once."))
    if unchanged := sum(not (report.tally or report.copy_of or report.problem) for report in reports):
        print(f"Nothing new in {counted(unchanged, 'other file' if read else 'file')}.")
    sys.stdout.flush()
    for log in logs:
        if log.paths and not any(report.log == log.name for report in reports):
            warn(f"the log {log.name!r} has no files to read at {', '.join(listed(log.paths))}")
        elif not log.event:
            warn(f"the log {log.name!r} has no [[log.event]] table, so it gives no events")
    for complaint in _complaints(reports):
        warn(complaint)


def follow_files(config: Config, selection: Selection, paths: Sequence[str], every_file: bool) -> None:
    """Runs until Ctrl-C or SIGTERM, and waits for a store that is away or full from the start."""
    warned = ""
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        while True:
            try:
                with open_store() as store:
                    _keep_up(store, config, selection, paths, read_files(store, config, selection, paths, every_file))
            except StoreUnavailable as error:
                if warned != (warned := f"{error}; trying again"):
                    warn(warned)
                time.sleep(PAUSE_SECONDS)


def _keep_up(
    store: Store, config: Config, selection: Selection, paths: Sequence[str], first: Sequence[FileReport]
) -> None:
    """A complaint is not repeated while it stands."""
    print("Following. Press Ctrl-C to stop.", flush=True)
    standing = set(_complaints(first))
    for reports in follow(store, config, selection, paths, warn):
        complaints = list(_complaints(reports))
        for complaint in complaints:
            if complaint not in standing:
                warn(complaint)
        standing = set(complaints)


def _counts(tally: Tally) -> tuple[int, ...]:
    return tally.records, tally.events, tally.rejected, tally.skipped


def _complaints(reports: Sequence[FileReport]) -> Iterator[str]:
    for report in reports:
        if report.tally and (report.tally.span or not report.problem):
            for reason, loss in report.tally.losses.items():
                yield from (f"{report.path}:{line}: rejected: {reason}" for line in loss.lines)
                if more := loss.count - len(loss.lines):
                    yield f"{report.path}: {more} more lines rejected: {reason}"
    yield from (f"{report.path}: {report.problem}" for report in reports if report.problem)
