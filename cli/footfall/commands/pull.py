from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from footfall.options import config_option
from footfall_agent.errors import FootfallError, UsageError

if TYPE_CHECKING:
    from footfall_analyzer.databases.choosing import Choice
    from footfall_analyzer.databases.storing import Outcome
    from footfall_analyzer.workspace import Workspace


@click.command()
@click.option("--customer", "customers", multiple=True, help="Only this customer. Repeatable, like the next three.")
@click.option("--group", "groups", multiple=True, help="Only the customers in this group.")
@click.option("--database", "databases", multiple=True, help="Only the [[database]] of this name.")
@click.option("--query", "queries", multiple=True, help="Only the query of this name.")
@click.option("--print-grants", is_flag=True, help="Pull nothing, and print the SQL for an account that may only read.")
@config_option
def pull(print_grants: bool, config: Path | None, **chosen: tuple[str, ...]) -> None:
    """Take a snapshot of the settings in customers' databases.

    The exit status is 1 if a database or a query failed. The others are stored all the same.

    \b
    footfall pull
    footfall pull --customer acme --query compact-view
    footfall pull --print-grants > grants.sql
    """
    from footfall.terminal import printable
    from footfall_analyzer.databases.choosing import Choice
    from footfall_analyzer.workspace import open_workspace

    with open_workspace(config) as workspace:
        faults = (_print_grants if print_grants else _pull)(workspace, Choice(**chosen))
    if faults:
        raise FootfallError("\nfootfall: ".join(map(printable, dict.fromkeys(faults))))


def _pull(workspace: Workspace, choice: Choice) -> list[str]:
    from footfall_analyzer.customers import read_directory
    from footfall_analyzer.databases.pulling import failures, pull

    outcomes = pull(workspace, choice)
    canonical = read_directory(workspace.store).canonical
    reached = {canonical(outcome.customer) for outcome in outcomes}
    missing = [f"the customer {name!r} has no database" for name in choice.customers if canonical(name) not in reached]
    if not outcomes and (choice.customers or choice.groups):
        raise UsageError("; ".join(missing) or "no customer in the group has a database")
    _summarise(outcomes)
    return failures(outcomes) + missing


def _summarise(outcomes: list[Outcome]) -> None:
    from footfall.terminal import print_table, printable
    from footfall_analyzer.store import Result

    by_query = defaultdict(list)
    for outcome in outcomes:
        if outcome.query:
            by_query[outcome.database, outcome.query].append(outcome)
    rows = []
    for names, each in by_query.items():
        failed = sum(bool(outcome.error) for outcome in each)
        rows.append((*names, len(each) - failed, failed, sum(outcome.rows for outcome in each)))
    print_table(Result(("database", "query", "pulled", "failed", "values"), rows))
    for (_, query), each in by_query.items():
        if nameless := sum(outcome.nameless for outcome in each):
            print(printable(f"{query}: rows left out because their user is empty: {nameless:,}"))


def _print_grants(workspace: Workspace, choice: Choice) -> list[str]:
    from footfall_analyzer.databases.grants import Grants
    from footfall_analyzer.databases.pulling import wanted_by

    grants, wanted = Grants(), wanted_by(workspace, choice)
    for database in choice.databases_in(workspace.config):
        grants.add(database, workspace.config.folder, wanted)
    print(grants.sql, end="")
    return grants.faults
