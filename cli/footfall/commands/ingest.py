import os
import sys
from pathlib import Path

import click

from footfall.options import config_option


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, readable=False, allow_dash=True))
@click.option("--log", "logs", multiple=True, metavar="NAME", help="Only this log. Repeatable.")
@click.option("--customer", "customers", multiple=True, help="Only this customer; or whose FILES these are.")
@click.option("--event", "events", multiple=True, metavar="NAME", help="Only this event. Repeatable.")
@click.option("--since", default="", help="Only events from this time on, such as 2026-03-02 or 30d (UTC).")
@click.option("--until", default="", help="Only events before this time.")
@click.option("--follow", is_flag=True, help="Keep reading as the files grow and rotate.")
@click.option("--all", "every_file", is_flag=True, help="List every file that was read, however many.")
@config_option
def ingest(
    files: tuple[str, ...],
    logs: tuple[str, ...],
    customers: tuple[str, ...],
    events: tuple[str, ...],
    since: str,
    until: str,
    follow: bool,
    every_file: bool,
    config: Path | None,
) -> None:
    """Turn log files into events, by the [[log]] tables of footfall.toml.

    Each line counts once, however often it is read and whatever its file is called by then. FILES are read
    instead of the configured paths, and - is standard input.

    \b
    footfall ingest
    footfall ingest --follow
    footfall ingest --customer acme --since 2026-03
    zcat old.log.gz | footfall ingest --log app --customer acme -
    """
    # Arrow's own allocator keeps what each thread has freed. It reads this setting when it is imported.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from clickhouse_connect.driver import options

    from footfall.ingesting import follow_files, read_files
    from footfall_analyzer.config import read_config
    from footfall_analyzer.logs import ingest as logs_ingest
    from footfall_analyzer.logs.memory import reuse_freed_memory
    from footfall_analyzer.logs.selection import Selection
    from footfall_analyzer.store import open_store

    options.pd = None  # Or the first insert would import pandas, only to rule it out.
    reuse_freed_memory()
    if follow and logs_ingest.STDIN in files:
        raise click.UsageError("--follow needs files: standard input is read to its end, once")
    settings = read_config(config)
    selection = Selection.of(logs, customers, events, since, until)
    logs_ingest.selected_logs(settings, selection, files)  # A mistake is reported before the store is waited for.
    if follow:
        follow_files(settings, selection, files, every_file)
        return
    with open_store() as store:
        if any(report.problem for report in read_files(store, settings, selection, files, every_file)):
            sys.exit(1)
