from pathlib import Path
from typing import Any

import click

from footfall.options import config_option, scope_options
from footfall_agent.errors import FootfallError, UsageError


@click.command()
@click.argument("questions", nargs=-1, metavar="[QUESTION]...")
@click.option(
    "-o", "--output", default="report.html", show_default=True, type=click.Path(dir_okay=False), help="The file."
)
@click.option("--title", default="", help="The heading.")
@scope_options
@config_option
def report(questions: tuple[str, ...], output: str, title: str, config: Path | None, **options: Any) -> None:
    """Write answers as one HTML file that opens offline.

    A QUESTION is a name, with any parameters after it as NAME=VALUE, or the address of its page on the dashboard.
    Without one, the report holds what the overview does, pinned questions included.

    \b
    footfall report --since 30d
    footfall report adoption unused --customer acme --title "Acme" -o acme.html
    footfall report "breakdown event=search attribute=query" "active period=week"
    """
    from footfall_analyzer.dashboard.addresses import ALL_TIME, Address
    from footfall_analyzer.dashboard.report import chosen_by, overview_of, report_of
    from footfall_analyzer.questions import prepare
    from footfall_analyzer.workspace import open_workspace

    options["customer"], options["group"] = options.pop("customers"), options.pop("groups")  # As in an address.
    shared = {name: value for name, value in options.items() if value}
    chosen = [(name, page.changed(**shared)) for name, page in map(chosen_by, questions)]
    with open_workspace(config) as workspace:
        prepare(workspace)
        chosen = chosen or overview_of(workspace, Address("").changed(since=ALL_TIME).changed(**shared))
        if options["compare"] == "previous" and not all(page.since for _, page in chosen):
            raise UsageError("all time has no previous period: give --since")
        text = report_of(workspace, chosen, title)
    try:
        with click.open_file(output, "wb", atomic=True) as file:
            file.write(text.encode(errors="replace"))
    except OSError as error:
        raise FootfallError(f"cannot write {output}: {error.strerror}") from None
    if output != "-":
        click.echo(f"Wrote {output}.", err=True)
