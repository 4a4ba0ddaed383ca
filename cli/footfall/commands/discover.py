import click


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--top", type=click.IntRange(1, 1000), default=20, show_default=True, help="How many events to propose.")
@click.option("--encoding", default="utf-8", show_default=True, help="The files' encoding.")
def discover(files: tuple[str, ...], top: int, encoding: str) -> None:
    """Propose a [[log]] table for log files, or folders of them.

    It recognises the format of the lines, groups the messages by their fixed words, and prints a rule for each of the
    most frequent kinds. Nothing is stored.

    \b
    footfall discover logs/acme/app.log
    footfall discover logs >> footfall.toml
    """
    from footfall.terminal import warn, write_bytes
    from footfall_agent.errors import FootfallError
    from footfall_analyzer.logs import discovery

    proposal = discovery.discover(files, top, encoding)
    write_bytes(proposal.toml.encode(errors="replace"), "toml")
    for problem in proposal.problems:
        warn(problem)
    if not proposal.toml:
        raise FootfallError("found no log to propose a table for" if proposal.problems else "the files are empty")
