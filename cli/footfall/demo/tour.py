"""What the demo does and prints."""

import os
import shlex
import shutil
import sysconfig
from pathlib import Path

import click

from footfall.answers import print_answer
from footfall.demo import history, sources
from footfall.demo.folder import prepare
from footfall_analyzer.questions import Request, ask
from footfall_analyzer.store.merging import merge_months
from footfall_analyzer.workspace import open_workspace

_STEPS = {
    "spans from the helpdesk, run under the agent": sources.run_under_agent,
    "events from four months of its old logs": sources.ingest_logs,
    "events from its pages": sources.receive_browser_events,
    "settings from its customers' databases": sources.pull_settings,
}
_QUESTIONS = (
    Request("adoption"),
    Request("unused"),
    Request("active", {"period": "month"}),
    Request("search-success"),
    Request("bought-unused"),
)
# They describe a real installation, and would send simulated data to it.
_NOT_INHERITED = ("FOOTFALL_CLICKHOUSE_URL", "FOOTFALL_CONFIG", "FOOTFALL_CUSTOMER", "FOOTFALL_POINTCUTS")


def tour(folder: Path) -> Path:
    """Returns the home that it used."""
    was_set = [name for name in _NOT_INHERITED if os.environ.pop(name, None)]
    home = prepare(folder.absolute())
    click.secho("A demo of Footfall on a small helpdesk. All customers, users and figures are simulated.\n", bold=True)
    history.write_logs(folder / "logs")
    with open_workspace(folder.absolute() / "footfall.toml", home) as workspace:
        for description, step in _STEPS.items():
            click.echo(f"{step(workspace):>8,} {description}")
        merge_months(workspace.store)
        for request in _QUESTIONS:
            parameters = "".join(f" -p {name}={value}" for name, value in request.parameters.items())
            click.secho(f"\n$ footfall ask {request.question}{parameters}\n", fg="green")
            print_answer(ask(workspace, request))
    if (named := os.environ.get("FOOTFALL_HOME")) and Path(named).absolute() != home:
        click.echo("\n$FOOTFALL_HOME holds real data, so the demo kept out of it.")
        was_set.append("FOOTFALL_HOME")
    click.secho("\nAsk your own questions of the simulated data:\n", bold=True)
    click.echo(f"  cd {shlex.quote(str(folder))}")
    if not shutil.which("footfall"):  # As after `make demo`.
        click.echo(f'  export PATH={shlex.quote(sysconfig.get_path("scripts"))}:"$PATH"')
    if was_set:
        click.echo(f"  unset {' '.join(was_set)}")
    click.echo("  footfall questions\n  footfall ask adoption --by region\n  footfall serve")
    return home
