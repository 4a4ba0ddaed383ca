"""Answers as one HTML file, which needs no server and no network."""

import re
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from urllib.parse import unquote, urlsplit

from footfall_agent.errors import UsageError
from footfall_analyzer.dashboard.addresses import ALL_TIME, PARAMETER, Address
from footfall_analyzer.dashboard.drawing import draw
from footfall_analyzer.dashboard.drawing.tables import MAX_ROWS
from footfall_analyzer.dashboard.pins import read_pins
from footfall_analyzer.dashboard.rendering import render
from footfall_analyzer.questions import ask, read_catalogue
from footfall_analyzer.workspace import Workspace

_COMPARED = ("totals", "active", "adoption")
_NOT_COMPARED = ("unused", "fading")

type Choice = tuple[str, Address]
"""A question's name, and how it is asked and drawn."""


def chosen_by(text: str) -> Choice:
    """From a name with NAME=VALUE after it, or from the address of a question's page."""
    try:
        if re.match(r"(https?://[^/]+)?/questions/", text):
            link = urlsplit(text)
            return unquote(link.path.removeprefix("/questions/")), Address.parse("", link.query)
        name, *words = shlex.split(text) or [""]
    except ValueError as error:
        raise UsageError(f"cannot read {text!r}: {str(error).lower()}") from None
    if "=" in name or not all("=" in word for word in words):
        raise UsageError(
            f'write a question and its parameters as one argument, "QUESTION NAME=VALUE", and not {text!r}'
        )
    parameters = {PARAMETER + key: value for key, _, value in (word.partition("=") for word in words)}
    return name, Address("").changed(**parameters, since=ALL_TIME)


def overview_of(workspace: Workspace, page: Address) -> list[Choice]:
    """As on the page, not every question is compared. A pin whose question is gone is left out."""
    alone, known = page.changed(compare=None), read_catalogue(workspace.config).questions
    pins = [(pin.question, pin.on(alone)) for pin in read_pins(workspace.store) if pin.question in known]
    return [(name, page) for name in _COMPARED] + [(name, alone) for name in _NOT_COMPARED] + pins


def report_of(workspace: Workspace, chosen: Sequence[Choice], title: str = "") -> str:
    """Each question is answered as its page would at the address.

    The SQL is left out: it names every aliased customer and staff account, and a report may go to one customer.
    """
    catalogue = read_catalogue(workspace.config)
    questions = [catalogue[name] for name, _ in chosen]
    sections = []
    for question, (name, page) in zip(questions, chosen, strict=True):
        view = page.changed(rows=MAX_ROWS, skip=None)
        sections.append((question, draw(ask(workspace, page.request(name)), view, question.chart)))
    return render("report", title=title, sections=sections, made=datetime.now(UTC), here=None)
