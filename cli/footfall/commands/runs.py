import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from footfall.options import config_option, format_option
from footfall_agent.errors import FootfallError, UsageError

if TYPE_CHECKING:
    from footfall_analyzer.questions import Request
    from footfall_analyzer.saved import Run


@click.command()
@click.argument("run", required=False)
@click.option("--compare", "other", metavar="RUN", help="Set this run beside RUN, with the difference.")
@click.option("--measure", default="", metavar="COLUMN", help="The column to compare.")
@click.option("--question", default="", metavar="NAME", help="List only this question's runs.")
@click.option("--schedule", default="", metavar="NAME", help="List only this schedule's runs.")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=100, show_default=True, help="How many to list.")
@format_option
@config_option
def runs(
    run: str | None,
    other: str | None,
    measure: str,
    question: str,
    schedule: str,
    limit: int,
    format: str,
    config: Path | None,
) -> None:
    """List saved answers, newest first, or reopen RUN. `footfall ask --save` and schedules make them.

    \b
    footfall runs --schedule weekly-adoption
    footfall runs 3f9a1c07be52
    footfall runs 3f9a1c07be52 --compare 81d0e4aa2c6f --measure users
    """
    from footfall.answers import write_answer
    from footfall_analyzer import saved
    from footfall_analyzer.workspace import open_workspace

    if (other and not run) or (measure and not other):
        raise UsageError("to compare, name both runs: footfall runs RUN --compare OTHER")
    with open_workspace(config) as workspace:
        if not run:
            _write_list(saved.list_runs(workspace.store, question, schedule, limit), format)
        elif other:
            write_answer(saved.compare_runs(workspace.store, run, other, measure), format)
        else:
            opened, answer = saved.open_run(workspace.store, run)
            if not answer:
                raise FootfallError(f"the run {run} failed: {opened.error}")
            write_answer(answer, format)
            click.echo(f"Saved at {opened.time:%Y-%m-%d %H:%M:%S} UTC.", err=True)


def _write_list(found: list[Run], format: str) -> None:
    from footfall.terminal import write_result
    from footfall_analyzer.store import Result

    if format == "parquet":
        raise UsageError("the list of runs comes as table, csv or json")
    columns = ("id", "time", "status", "schedule", "rows", "question", "options", "error")
    rows = [
        (
            *(run.id, run.time.replace(microsecond=0), run.status, run.schedule, run.rows),
            *(run.request.question, _options(run.request), run.error),
        )
        for run in found
    ]
    write_result(Result(columns, rows), format)


def _options(request: Request) -> str:
    """As they are given to `footfall ask`."""
    pairs = [("param", f"{name}={value}") for name, value in request.parameters.items()]
    pairs += [("customer", name) for name in request.customers] + [("group", name) for name in request.groups]
    pairs += [(name, getattr(request, name)) for name in ("since", "until", "timezone", "by", "compare", "measure")]
    return " ".join(f"--{name} {shlex.quote(value)}" for name, value in pairs if value)
