"""What `footfall check` prints and finds."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from footfall.sections import SECTIONS
from footfall.terminal import printable
from footfall_agent import config as pointcuts
from footfall_agent.errors import UsageError
from footfall_analyzer.config import read_config
from footfall_analyzer.logs.check import check_logs
from footfall_analyzer.logs.config import log_named
from footfall_analyzer.questions import read_catalogue
from footfall_analyzer.saved.schedules import check_schedules
from footfall_analyzer.source.index import Index, Match
from footfall_analyzer.source.review import review
from footfall_collector.queues.settings import QUEUES


def check_pointcuts(path: str, index: Index) -> list[str]:
    """Print what each entry matches, and return the problems."""
    found = review(pointcuts.load(path), index)
    for entry, matches in found.matches:
        if matches or not entry.preset:
            click.secho(printable(f"{entry.entry}: {len(matches)} matched"), bold=True)
        width = max((len(str(match)) for match in matches), default=0)
        for match in matches:
            click.echo(printable(f"  {match!s:{width}}  {_place(match)}"))
    return list(map(str, found.problems))


def _place(match: Match) -> str:
    if not match.file or not match.line:
        return "(not in the source, so it cannot be checked)"
    inside = match.file.is_relative_to(Path.cwd())
    return f"{os.path.relpath(match.file) if inside else match.file}:{match.line}"


def check_config(path: Path | None) -> list[str]:
    """The problems of footfall.toml and of the questions beside it. Each table is checked on its own."""
    try:
        config = read_config(path)
    except UsageError as error:
        return [str(error)]
    problems = list(read_catalogue(config).faults.values())
    checks: list[Callable[[], object]] = [
        *(partial(config.get, section) for section in SECTIONS),
        partial(check_schedules, config),
        lambda: [log_named(config, queue.log) for queue in config.get(QUEUES) if queue.log],
        lambda: problems.extend(f"{config.path}: {problem}" for problem in check_logs(config)),
    ]
    for check in checks:
        try:
            check()
        except UsageError as error:
            problems.append(str(error))
    return list(dict.fromkeys(problems))
