import sys
from pathlib import Path

import click

from footfall.options import config_option


@click.command()
@click.option("--user", default="", metavar="NAME", help="The user's name, as the application spells it.")
@click.option("--customer", default="", metavar="NAME", help="With --user, only there. Alone, the whole customer.")
@click.option("--yes", is_flag=True, help="Do not ask first. Only a terminal is asked.")
@config_option
def forget(user: str, customer: str, yes: bool, config: Path | None) -> None:
    """Erase a user or a customer. Reading old files again does not bring them back.

    \b
    footfall forget --user annika --customer acme
    footfall forget --customer acme
    """
    from footfall_analyzer import erasing
    from footfall_analyzer.workspace import open_workspace

    # An empty value is most likely an unset variable, and would widen what is erased.
    given = click.get_current_context().get_parameter_source
    for name, value in (("user", user), ("customer", customer)):
        if not value and given(name) is click.core.ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name} is empty")
    if not (user or customer):
        raise click.UsageError("give --user, --customer or both")
    what = f"{'that user' if user else 'everything'} at {customer or 'every customer'}"
    if not yes and sys.stdin.isatty():
        click.confirm(f"Erase {what}? It cannot be undone.", abort=True)
    with open_workspace(config) as workspace:
        events = erasing.forget(workspace.store, erasing.Subject(user, customer))
    click.echo(f"Erased {what}. Events: {events:,}")
    if not events:
        click.echo("If you expected some, check the spelling, and that the key is the one they were stored with.")
