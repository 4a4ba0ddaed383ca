"""Finds a log's files, and the customer that each belongs to."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from footfall_analyzer.config import listed
from footfall_analyzer.logs.config import Log

CUSTOMER = "{customer}"

type OnError = Callable[[OSError], None]


def default_customer(log: Log) -> str:
    return log.customer or os.environ.get("FOOTFALL_CUSTOMER", "")


def find_files(log: Log, folder: Path, on_error: OnError) -> dict[str, str]:
    """The absolute path of each file, with its customer."""
    found: dict[str, str] = {}
    for pattern in listed(log.paths):
        path = PurePath(os.path.expanduser(pattern))
        start, parts = (path.anchor, path.parts[1:]) if path.anchor else (str(folder), path.parts)
        for file, customer in _walk(start, parts, "", on_error):
            found.setdefault(os.path.normpath(file), customer or default_customer(log))
    return found


def files_under(path: str, on_error: OnError) -> Iterator[str]:
    """A file itself, or the files in a folder and below it, without hidden ones."""
    if os.path.isfile(path):
        yield path
    for entry in _entries(path, on_error):
        if not entry.name.startswith(".") and not (entry.is_symlink() and entry.is_dir()):
            yield from files_under(entry.path, on_error) if entry.is_dir() else [entry.path] * entry.is_file()


def _walk(path: str, parts: tuple[str, ...], customer: str, on_error: OnError) -> Iterator[tuple[str, str]]:
    """Like `glob`, which would neither capture the customer nor tell of a folder that it cannot read."""
    if not parts:
        yield from ((file, customer) for file in files_under(path, on_error))
        return
    part, rest = parts[0].replace(CUSTOMER, customer or CUSTOMER), parts[1:]
    if not re.search(r"[*?\[{]", part) or os.path.lexists(os.path.join(path, part)):
        yield from _walk(os.path.join(path, part), rest, customer, on_error)
        return
    if part == "**":
        yield from _walk(path, rest, customer, on_error)
    shape = _shape(part)
    for entry in _entries(path, on_error) if rest or part != "**" else []:
        if (found := shape.fullmatch(entry.name)) and (part.startswith(".") or not entry.name.startswith(".")):
            if part != "**":
                yield from _walk(entry.path, rest, found.groupdict().get("customer", customer), on_error)
            elif entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path, parts, customer, on_error)


def _shape(part: str) -> re.Pattern[str]:
    before, *after = (fnmatch.translate(text)[:-2] for text in part.split(CUSTOMER))  # Without the anchor at the end.
    # Before a wildcard, as in {customer}-*.log, the name ends at the first place where the rest can match.
    name = r"(?P<customer>[^.]+|.+?)" if f"{CUSTOMER}*" in part else "(?P<customer>.+?)"
    return re.compile(before + (name + "(?P=customer)".join(after) if after else ""))


def _entries(path: str, on_error: OnError) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(path) as entries:
            return list(entries)
    except FileNotFoundError, NotADirectoryError:
        return []
    except OSError as error:
        on_error(error)
        return []
