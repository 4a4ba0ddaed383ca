import click

from footfall.options import pointcuts_option


@click.command()
@click.argument("pid", type=click.IntRange(1, 2**31 - 1))
@pointcuts_option
@click.option("--workers", is_flag=True, help="Also every Python process below it.")
def attach(pid: int, pointcuts: str | None, workers: bool) -> None:
    """Apply the pointcuts to a running process, in place of any that it has.

    \b
    footfall attach 4242
    footfall attach --workers $(cat gunicorn.pid)
    """
    from footfall import live

    live.report(live.attach(pid, pointcuts, workers))
