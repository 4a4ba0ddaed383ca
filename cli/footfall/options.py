"""Options that several commands share."""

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
python_option = click.option("--python", metavar="PATH", help="The application's interpreter or virtual environment.")
