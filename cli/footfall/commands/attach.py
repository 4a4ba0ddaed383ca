import click


@click.command()
@click.argument("pid", type=click.IntRange(1, 2**31 - 1))
@click.option("--pointcuts", metavar="FILE", help="The pointcuts. Default: $FOOTFALL_POINTCUTS or ./pointcuts.toml.")
@click.option("--workers", is_flag=True, help="Also every Python process below it.")
def attach(pid: int, pointcuts: str | None, workers: bool) -> None:
    """Apply the pointcuts to a running process, in place of any that it has.

    \b
    footfall attach 4242
    footfall attach --workers $(cat gunicorn.pid)
    """
    from footfall import live

    live.report(live.attach(pid, pointcuts, workers))
