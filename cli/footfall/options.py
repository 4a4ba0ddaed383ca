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
