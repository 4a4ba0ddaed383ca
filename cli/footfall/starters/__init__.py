"""The files that `footfall init` writes."""

from itertools import groupby
from pathlib import Path

import msgspec

from footfall_analyzer.source.proposals import Proposals


def starter(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def pointcuts_file(service: str, proposals: Proposals) -> str:
    lines = ["#:schema ./pointcuts.schema.json", "[agent]", f"service = {_quoted(service)}"]
    if proposals.presets:
        lines.append(f"presets = {_quoted(proposals.presets)}  # A span for each request or task, with its user.")
    lines.append(starter("pointcuts.toml"))
    for kind, pointcuts in groupby(sorted(proposals.pointcuts, key=lambda each: each.kind), lambda each: each.kind):
        lines.append(f"# {kind.capitalize()}\n")
        lines += [f"[[pointcut]]\nname = {_quoted(p.name)}\ntarget = {_quoted(p.target)}\n" for p in pointcuts]
    return "\n".join(lines)


def _quoted(value: str | list[str]) -> str:
    """JSON's strings and lists are TOML's too."""
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
