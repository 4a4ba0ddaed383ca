from pathlib import Path

import click

from footfall.options import config_option


@click.command()
@click.argument("name", required=False)
@click.option("--format", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
@config_option
def questions(name: str | None, format: str, config: Path | None) -> None:
    """List the questions, built in and your own, or describe the one that is named.

    \b
    footfall questions
    footfall questions funnel
    """
    from footfall.catalogue import print_catalogue, print_question, write_catalogue
    from footfall.terminal import warn
    from footfall_analyzer.config import read_config
    from footfall_analyzer.questions import read_catalogue

    catalogue = read_catalogue(read_config(config))
    listed = [catalogue[name]] if name else list(catalogue.questions.values())
    if format != "table":
        write_catalogue(listed, format)
    elif name:
        print_question(listed[0])
    else:
        print_catalogue(listed)
    for fault in () if name else catalogue.faults.values():
        warn(f"left out: {fault}")
