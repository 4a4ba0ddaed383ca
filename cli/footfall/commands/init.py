from pathlib import Path

import click

from footfall.options import path_option, python_option


@click.command()
@click.argument("package", required=False)
@path_option
@python_option
def init(package: str | None, folders: tuple[Path, ...], python: str | None) -> None:
    """Write starter files, with pointcuts for a PACKAGE's views, routes, commands and tasks.

    A configuration file that exists is left alone, and the proposals are printed instead.

    \b
    footfall init
    footfall init shop --python /srv/shop/.venv/bin/python
    """
    from footfall.schemas import write_schemas
    from footfall.starters import pointcuts_file, starter
    from footfall_analyzer.source.index import Index
    from footfall_analyzer.source.proposals import Proposals, propose
    from footfall_analyzer.source.search_path import search_path

    proposals = Proposals([], [])
    if package:
        package = package.rstrip("/")
        proposals = propose(package, Index(search_path(folders, python)))
        click.echo(f"Views, routes, commands and tasks in {package}: {len(proposals.pointcuts)}", err=True)
        if not proposals.pointcuts:
            click.echo(f'To list its functions, set target = "{package}.**:**" and run `footfall check`', err=True)
    pointcuts = pointcuts_file(package or Path.cwd().name or "service", proposals)
    for name, text in (("pointcuts.toml", pointcuts), ("footfall.toml", starter("footfall.toml"))):
        if not Path(name).exists():
            Path(name).write_text(text, encoding="utf-8")
            click.echo(f"Wrote {name}", err=True)
            continue
        click.echo(f"Kept {name}, which exists", err=True)
        if package and text is pointcuts:
            click.echo(pointcuts)
    write_schemas(Path())
    click.echo(
        "Next: edit pointcuts.toml, run `footfall check`, and start your service with `footfall run --`", err=True
    )
