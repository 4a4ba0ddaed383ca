"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="FOOTFALL_CONFIG",
    help="The configuration file.  [default: ./footfall.toml]",
)
format_option = click.option(
    "--format", type=click.Choice(["table", "csv", "json", "parquet"]), default="table", show_default=True
)
path_option = click.option(
    "--path",
    "folders",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="A folder with the application's modules, besides . and ./src. Repeatable.",
)
python_option = click.option(
    "--python", type=click.Path(), help="The application's interpreter or virtual environment."
)
pointcuts_option = click.option(
    "--pointcuts",
    type=click.Path(readable=False),  # A service starts even if the file cannot be read.
    envvar="FOOTFALL_POINTCUTS",
    metavar="FILE",
    help="The pointcuts. Default: $FOOTFALL_POINTCUTS or ./pointcuts.toml.",
)
retry_option = click.option(
    "--retry-for",
    metavar="SECONDS",
    type=click.IntRange(0),
    default=15,
    show_default=True,
    help="Without --follow, when to give up.",
)

_SCOPE_OPTIONS = [
    click.option("--customer", "customers", multiple=True, metavar="NAME", help="Only this customer. Repeatable."),
    click.option("--group", "groups", multiple=True, metavar="NAME", help="Only this group's customers. Repeatable."),
    click.option("--since", default="", metavar="DATE", help="The start, inclusive: 2026-03-02, 2026-03, or 30d ago."),
    click.option("--until", default="", metavar="DATE", help="The end, exclusive.  [default: all time]"),
    click.option(
        "--timezone", default="", metavar="ZONE", help="Where days begin.  [default: from footfall.toml, or UTC]"
    ),
    click.option(
        "--by", default="", metavar="SPLIT", help="Split by `customer` or by a group's subgroups; `none` pools."
    ),
    click.option(
        "--compare", default="", metavar="WITH", help="previous, SINCE..UNTIL, customer=NAME, group=NAME or all."
    ),
]


def scope_options[F: Callable[..., None]](command: F) -> F:
    """The period and the customers that an answer covers, and how it is split and compared."""
    for option in reversed(_SCOPE_OPTIONS):
        command = option(command)
    return command
