import os
from pathlib import Path

import click

from footfall.options import config_option, path_option, pointcuts_option, python_option
from footfall_agent.errors import UsageError


@click.command()
@pointcuts_option
@config_option
@path_option
@python_option
def check(pointcuts: str | None, config: Path | None, folders: tuple[Path, ...], python: str | None) -> None:
    """Validate the configuration and list what each pointcut matches.

    The application is read, not imported. Any problem gives exit status 2, so CI can catch a renamed function.

    \b
    footfall check
    footfall check --python /srv/shop/.venv/bin/python --path backend
    """
    from footfall.checks import check_config, check_pointcuts
    from footfall.terminal import printable
    from footfall_agent.documents import locate
    from footfall_analyzer.config import FILE
    from footfall_analyzer.plurals import counted
    from footfall_analyzer.source.index import Index
    from footfall_analyzer.source.search_path import search_path

    checked, problems = [], []
    if pointcuts or os.path.exists(locate()):
        checked.append(locate(pointcuts))
        problems += check_pointcuts(locate(pointcuts), Index(search_path(folders, python)))
    if config or os.path.exists(FILE):
        checked.append(str(config or FILE))
        problems += check_config(config)
    if not checked:
        raise UsageError(f"there is no {locate()} or {FILE} here; `footfall init` writes them")
    for problem in problems:
        click.echo(printable(problem), err=True)
    if problems:
        raise UsageError(counted(len(problems), "problem"))
    click.echo(f"No problems in {' or '.join(checked)}.")
