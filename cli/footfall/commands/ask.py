from pathlib import Path
from typing import Any

import click

from footfall.options import config_option, format_option, scope_options


def _pairs(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for name, equals, value in (each.partition("=") for each in given):
        if not equals:
            raise click.BadParameter(f"write {name!r} as NAME=VALUE")
        if pairs.setdefault(name.strip(), value) != value:
            raise click.BadParameter(f"{name!r} is given twice; separate the items of a list with commas")
    return pairs


@click.command()
@click.argument("question")
@click.option("-p", "--param", "parameters", multiple=True, metavar="NAME=VALUE", callback=_pairs, help="A parameter.")
@scope_options
@click.option("--measure", default="", metavar="COLUMN", help="The column to draw and to compare.")
@click.option("--show-sql", is_flag=True, help="Print the query, for `footfall sql`, instead of its answer.")
@click.option("--save", is_flag=True, help="Keep the answer, for `footfall runs`.")
@format_option
@config_option
def ask(show_sql: bool, save: bool, format: str, config: Path | None, **options: Any) -> None:
    """Answer a question. `footfall questions` lists them.

    \b
    footfall ask adoption --since 30d --compare previous
    footfall ask active --param period=week --by region
    footfall ask breakdown -p event=search -p attribute=query --customer acme
    footfall ask unused --format csv > unused.csv
    """
    from footfall.answers import write_answer
    from footfall_agent.spool.reader import Spool
    from footfall_analyzer import questions, saved
    from footfall_analyzer.workspace import open_workspace

    request = questions.Request(**options)
    with open_workspace(config) as workspace:
        if show_sql and format != "json":
            click.echo(questions.sql_for(workspace, request))
            return
        questions.prepare(workspace)
        run, answer = saved.save(workspace, request) if save else (None, questions.ask(workspace, request))
        store = workspace.store
        is_empty = not (answer.result.rows or store.query("SELECT 1 FROM event_rows LIMIT 1").rows)
    write_answer(answer, format)
    if is_empty and store.is_embedded:  # Most often the command ran in another folder than the service.
        is_shipped = Spool(store.home).lasting_claim.exists()
        hint = (
            "Its spool is shipped, so ask where it goes."
            if is_shipped
            else "Is that the right folder, or FOOTFALL_HOME?"
        )
        click.echo(f"The store in {store.home} has no events. {hint}", err=True)
    if run:
        click.echo(f"Saved as {run.id}.", err=True)
