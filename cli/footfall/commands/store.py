import os
from pathlib import Path

import click

from footfall.options import config_option
from footfall_agent.errors import UsageError


@click.group()
def store() -> None:
    """Look after the store: move it to a server, merge it, let analysts in."""


@store.command()
@click.option("--to", "url", envvar="FOOTFALL_CLICKHOUSE_URL", show_envvar=True, required=True, metavar="URL")
@config_option
def copy(url: str, config: Path | None) -> None:
    """Copy the embedded store to a ClickHouse server. It is safe to interrupt and to repeat.

    \b
    FOOTFALL_CLICKHOUSE_URL=https://footfall:PASSWORD@db.example:8443/footfall footfall store copy
    """
    from footfall_analyzer.store import Store
    from footfall_analyzer.store.copying import copy_store
    from footfall_analyzer.workspace import open_workspace

    os.environ.pop("FOOTFALL_CLICKHOUSE_URL", None)
    with open_workspace(config) as workspace, Store(workspace.store.home, url) as target:
        copy_store(workspace.store, target)
        ((events,),) = target.query("SELECT count() FROM events").rows
    click.echo(f"The server holds {events:,} events. Give every command FOOTFALL_CLICKHOUSE_URL and the same key.")


@store.command()
@config_option
def merge(config: Path | None) -> None:
    """Merge and summarise each month's events, which makes questions faster. `serve` does this by itself."""
    from footfall_analyzer.questions import prepare
    from footfall_analyzer.store.merging import await_removal, merge_months
    from footfall_analyzer.workspace import open_workspace

    with open_workspace(config) as workspace:
        click.echo(f"Months merged: {merge_months(workspace.store, everything=True)}")
        prepare(workspace)
        await_removal(workspace.store)


@store.command()
def grants() -> None:
    """Print the SQL for a role that can only read the store on the server."""
    from footfall_analyzer.store.grants import analyst_role
    from footfall_analyzer.store.server import Address

    if not (url := os.environ.get("FOOTFALL_CLICKHOUSE_URL")):
        raise UsageError("roles are for a server: set FOOTFALL_CLICKHOUSE_URL")
    for statement in analyst_role(Address.parse(url)):
        click.echo(f"{statement};")
