"""Proposes `[[log]]` tables for files in an unknown format."""

import glob
import json
import os
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from footfall_agent.errors import UsageError
from footfall_analyzer.logs.config import codec_named
from footfall_analyzer.logs.content import Unreadable, check_is_text, first_bytes, read_content
from footfall_analyzer.logs.discovery.layouts import Layout, recognise
from footfall_analyzer.logs.discovery.templates import Template, find_templates
from footfall_analyzer.logs.listing import CUSTOMER, files_under
from footfall_analyzer.logs.pieces import Reason, cleaned, unpadded

MAX_BYTES = 16 << 20
MAX_LINE = 2000


@dataclass(frozen=True, slots=True)
class Proposal:
    toml: str
    problems: list[str]
    """Files that were left out, and guesses that a person must confirm."""


def discover(paths: Sequence[str], most_events: int, encoding: str = "utf-8") -> Proposal:
    """One table for each format among the files, with a rule for each of its most frequent kinds of message."""
    problems: list[str] = []
    files = sorted({file for path in paths for file in files_under(path, lambda error: problems.append(str(error)))})
    try:
        codec = codec_named(encoding)
    except ValueError as error:
        raise UsageError(str(error)) from None
    samples: dict[str, list[str]] = {}
    for file in files:
        try:
            samples[file] = _sample(file, codec, max(MAX_BYTES // len(files), 1 << 13))
        except (Unreadable, OSError) as error:
            problems.append(f"{file}: {getattr(error, 'strerror', error)}")
    waiting = {file: lines for file, lines in samples.items() if lines}
    tables: dict[str, str] = {}
    while layout := recognise([line for lines in waiting.values() for line in lines]):
        messages = {file: found for file, lines in waiting.items() if (found := layout.values("message", lines))}
        if not messages:
            break
        stems = {re.split(r"[.\s]", os.path.basename(file))[0] for file in messages}
        name = _unused(stems.pop() if len(stems) == 1 else layout.format or "app", tables)
        users = {user for file in messages for user in layout.values("user", waiting[file]) if user}
        texts = [message for found in messages.values() for message in found]
        templates = find_templates(texts, users, layout.is_access_log)
        tables[name] = "\n".join(_table(name, list(messages), layout, encoding, templates, most_events))
        problems += layout.doubts
        waiting = {file: lines for file, lines in waiting.items() if file not in messages}
    problems += [f"{file}: its lines have no timestamp with a date in a form that is known" for file in waiting]
    return Proposal("\n".join(tables.values()), problems)


def _sample(path: str, codec: str, size: int) -> list[str]:
    with open(path, "rb") as file:
        head = first_bytes(read_content(file, codec, size=size), size)
    check_is_text(head)
    text, faults = cleaned(unpadded(head[: head.rfind(b"\n") + 1] if len(head) >= size else head), codec)
    lines = text.decode().split("\n")
    if len([reason for reason in faults.values() if reason is Reason.ENCODING]) > len(lines) // 100:
        raise Unreadable(f"it is not text in {codec}; if it is a log, give its --encoding")
    return [line if line.startswith("{") else line[:MAX_LINE] for line in lines if line.strip()]


def _table(
    name: str, files: list[str], layout: Layout, encoding: str, templates: list[Template], most: int
) -> Iterator[str]:
    total, shown = sum(template.count for template in templates), templates[:most]
    yield f"# {total:,} records were sampled. They have {len(templates):,} kinds of message."
    yield "[[log]]"
    yield f"name = {_quoted(name)}"
    paths = _paths(files)
    yield f"paths = [{', '.join(map(_quoted, paths))}]"
    if CUSTOMER in paths[0]:
        yield "# Each folder is taken for a customer."
    elif "customer" not in layout.fields:
        yield f'# customer = "acme"  # Or write {CUSTOMER} in the paths.'
    yield from (f"# {note}" for note in layout.notes + layout.doubts)
    settings = {"format": layout.format, "pattern": layout.pattern, "timestamp": layout.timestamp}
    settings["encoding"] = encoding if encoding != "utf-8" else None
    yield from (f"{key} = {_quoted(value)}" for key, value in settings.items() if value)
    if layout.fields:
        yield f"fields = {{ {', '.join(f'{group} = {_quoted(key)}' for group, key in layout.fields.items())} }}"
    yield '# timezone = "Europe/Paris"  # For stamps that name no zone. The default is UTC.'
    yield "\n# Keep the events that matter, and rename them. Only numbers are captured, since text could name a person."
    yield "# To keep a part as an attribute, give it a name: (?P<query>.*) for .*"
    names: set[str] = set()
    for template in shown:
        names.add(event := _unused(template.name, names))
        yield f"\n[[log.event]]  # {template.count:,} records, {template.count / total:.1%}"
        yield f"name = {_quoted(event)}"
        if "(?P<user>" in template.pattern:
            yield "# Check the group `user`: it is a guess that this word names the person."
        yield f"pattern = {_quoted(template.pattern)}"
    if others := templates[most:]:
        left_out = sum(template.count for template in others)
        yield f"\n# {len(others):,} rarer kinds, with {left_out:,} records, are left out: see --top."
    yield ""


def _paths(files: list[str]) -> list[str]:
    """Globs that also find the files once they are rotated."""
    folders = {os.path.dirname(file) for file in files}
    by_customer = len(folders) > 1 and len({os.path.dirname(folder) for folder in folders}) == 1
    by_customer &= all(os.path.basename(folder)[:1].isalpha() for folder in folders)
    paths = set()
    for folder, name in map(os.path.split, files):
        place = os.path.join(_escaped(os.path.dirname(folder)), CUSTOMER) if by_customer else _escaped(folder)
        stem = re.sub(r"(?<=.)([.\-_]\d[\d.\-_]*)?(\.(gz|zst|bz2|xz))?$", "", name)
        paths.add(os.path.join(place, re.sub(r"\d{4}[\d\-_]*", "*", _escaped(stem)).removesuffix("*") + "*"))
    return sorted(paths)


def _escaped(path: str) -> str:
    return glob.escape(path).replace("{", "?")


def _unused(name: str, taken: Container[str]) -> str:
    name = name or "log"
    return next(each for number in count(1) if (each := name if number == 1 else f"{name}-{number}") not in taken)


def _quoted(text: str) -> str:
    """As TOML: in single quotes if that spares a pattern's backslashes."""
    if "\\" in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")
