import click


@click.command()
@click.argument("pid", type=click.IntRange(1, 2**31 - 1))
@click.option("--workers", is_flag=True, help="Also every Python process below it.")
def detach(pid: int, workers: bool) -> None:
    """Remove every hook of the agent's from a running process.

    \b
    footfall detach --workers 4242
    """
    from footfall import live

    live.report(live.detach(pid, workers))
