from pathlib import Path
from typing import Any

import click

from footfall.options import config_option
from footfall_agent.errors import FootfallError, UsageError


@click.command()
@click.argument("questions", nargs=-1, metavar="[QUESTION]...")
@click.option(
    "-o", "--output", default="report.html", show_default=True, type=click.Path(dir_okay=False), help="The file."
)
@click.option("--title", default="", help="The heading.")
@click.option("--customer", multiple=True, metavar="NAME", help="Only this customer. Repeatable.")
@click.option("--group", multiple=True, metavar="NAME", help="Only this group's customers. Repeatable.")
@click.option("--since", default="", metavar="DATE", help="The start, inclusive: 2026-03-02, 2026-03, or 30d ago.")
@click.option("--until", default="", metavar="DATE", help="The end, exclusive.  [default: all time]")
@click.option("--timezone", default="", metavar="ZONE", help="Where days begin.  [default: from footfall.toml, or UTC]")
@click.option("--by", default="", metavar="SPLIT", help="Split by `customer` or by a group's subgroups; `none` pools.")
@click.option("--compare", default="", metavar="WITH", help="previous, SINCE..UNTIL, customer=NAME, group=NAME or all.")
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
