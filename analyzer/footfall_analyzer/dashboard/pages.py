"""The pages. Most are only a frame, which names the panels that the browser then fetches."""

import re
from collections import defaultdict
from collections.abc import Sequence
from time import perf_counter

from starlette.responses import Response

from footfall_agent.errors import FootfallError, UsageError
from footfall_analyzer.customers import read_directory
from footfall_analyzer.dashboard import wording
from footfall_analyzer.dashboard.addresses import ALL_TIME, Address, path_of
from footfall_analyzer.dashboard.forms import fields_of, with_lists_joined
from footfall_analyzer.dashboard.pins import Pin, read_pins, set_pin
from footfall_analyzer.dashboard.report import report_of
from footfall_analyzer.dashboard.visits import Visit, download, redirect, status_of
from footfall_analyzer.formats import as_csv, as_text
from footfall_analyzer.questions import Question, known_groups, read_catalogue
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store.readonly import read

CONSOLE_ROWS = 1_000

_TOPICS = ["Your own", "Features", "Activity", "Customers", "Journeys"]


def plain(visit: Visit) -> Response:
    """A page that needs nothing but its address."""
    return visit.show(f"pages{visit.here.path}")


def overview(visit: Visit) -> Response:
    store = visit.workspace.store
    if store.query(sql_beside(__file__, "anything")).rows == [(0,)]:
        return visit.show("pages/welcome")
    return visit.show(
        "pages/overview", pins=read_pins(store), questions=read_catalogue(visit.workspace.config).questions
    )


def customer(visit: Visit) -> Response:
    directory = read_directory(visit.workspace.store)
    if not (name := directory.canonical(visit.here.get("name"))):
        return redirect(visit.here.to("/customers"))
    groups = directory.customers[name].groups if name in directory.customers else ()
    return visit.show("pages/customer", name=name, groups=[each for each in groups if not _has_parts(each, groups)])


def questions(visit: Visit) -> Response:
    catalogue = read_catalogue(visit.workspace.config)
    topics: dict[str, list[Question]] = defaultdict(list, {topic: [] for topic in _TOPICS})
    for each in catalogue.questions.values():
        topics[each.topic].append(each)
    return visit.show("pages/questions", topics=topics, faults=catalogue.faults)


def question(visit: Visit) -> Response:
    workspace, asked = visit.workspace, visit.question
    if (here := with_lists_joined(asked, visit.here)) != visit.here:
        return redirect(here)
    groups = known_groups(workspace)
    return visit.show(
        "pages/question",
        question=asked,
        fields=fields_of(workspace, asked, here),
        splits=[group for group in groups if _has_parts(group, groups)],
    )


def report(visit: Visit) -> Response:
    name = visit.question.name
    return download(report_of(visit.workspace, [(name, visit.here)]).encode(), f"{name}.html", "text/html")


def pin(visit: Visit) -> Response:
    """A question whose file is gone can still be unpinned."""
    pinned = visit.form.get("pinned") == "yes"
    name = visit.question.name if pinned else visit.names["question"]
    set_pin(visit.workspace.store, Pin.of(name, visit.here), pinned)
    to_overview = visit.form.get("back") == "overview"
    return redirect(visit.here.to("/") if to_overview else visit.here.at(path_of("/questions", name)))


def period(visit: Visit) -> Response:
    """Takes the dates from a picker, where the last day counts, back to the page that the picker was on."""
    here = visit.here
    if not re.fullmatch(r"/|(/[\w%.~-]+)+", path := here.get("page")):
        raise UsageError(f"{path!r} is not a page of the dashboard")
    since, until = here.get("first"), wording.shifted(here.get("last"), 1)
    page = Address(path, here.query).changed(page=None, first=None, last=None, side=None)
    if here.get("side") == "other":
        return redirect(page.changed(compare=f"{since}..{until}"))
    return redirect(page.changed(since=since or ALL_TIME, until=until or None))


def console(visit: Visit) -> Response:
    """Only a POST runs a query, so that no link can."""
    query = visit.form.get("query") or visit.here.get("query")
    if not visit.body or not query.strip():
        return visit.show("pages/sql", query=query)
    started = perf_counter()
    try:
        result = read(visit.workspace.store, query)
    except FootfallError as error:
        return visit.show("pages/sql", status_of(error), query=query, problem=str(error))
    if visit.form.get("format") == "csv":
        return download(as_csv(result), "query.csv", "text/csv")
    rows = [[(as_text(cell), isinstance(cell, int | float)) for cell in row] for row in result.rows[:CONSOLE_ROWS]]
    return visit.show("pages/sql", query=query, result=result, rows=rows, seconds=perf_counter() - started)


def _has_parts(group: str, groups: Sequence[str]) -> bool:
    return any(other.startswith(f"{group}/") for other in groups)
