from dataclasses import astuple, fields
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from footfall.options import config_option

_ROWS = 30


@click.command()
@click.option("--all", "everything", is_flag=True, help=f"Show more than {_ROWS} rows of each list.")
@click.option("--format", type=click.Choice(["table", "json"]), default="table", show_default=True)
@config_option
def status(everything: bool, format: str, config: Path | None) -> None:
    """Show what reports, what is measured, and what was dropped or rejected. Times are in UTC.

    \b
    footfall status
    footfall status --format json
    """
    import msgspec

    from footfall_agent.spool.reader import Spool
    from footfall_analyzer.health import health
    from footfall_analyzer.workspace import open_workspace

    with open_workspace(config) as workspace:
        found = health(workspace)
    if format == "json":
        click.echo(msgspec.json.encode(found))
        return
    click.echo(f"Home: {workspace.store.home}\nSpool: {found.spool_bytes / 2**20:,.1f} MiB")
    if (claim := Spool(workspace.store.home).lasting_claim).exists():
        click.echo(f"The spool is left to `footfall ship`. To store its spans here instead, delete {claim}")
        if not (found.reporters or found.measured or found.pulls or found.losses):
            click.echo("Nothing is stored here. Run `footfall status` where the spans are sent.")
            return
    limit = None if everything else _ROWS
    _print("Reporting", found.reporters, limit, "Nothing yet. Start with `footfall run` or `footfall ingest`.")
    _print("Measured", found.measured, limit, "No pointcut or log rule has been at work.")
    if found.pulls:
        _print("Databases", found.pulls, limit)
    _print("Losses", found.losses, limit, "None.")


def _print(title: str, entries: list[Any], limit: int | None, when_empty: str = "") -> None:
    from footfall.terminal import print_table
    from footfall_analyzer.store import Result

    click.secho(f"\n{title}", bold=True, underline=True)
    if not entries:
        click.echo(when_empty)
        return
    shown = [
        tuple(cell.replace(microsecond=0) if isinstance(cell, datetime) else cell for cell in astuple(entry))
        for entry in entries[:limit]
    ]
    print_table(Result(tuple(field.name for field in fields(entries[0])), shown))
    if len(entries) > len(shown):
        click.echo(f"and {len(entries) - len(shown):,} more: use --all")
