"""The parts of a page. Each is a request of its own, so one that fails or is slow holds up no other."""

from msgspec import structs
from starlette.responses import Response

from footfall_analyzer.customers import read_directory
from footfall_analyzer.dashboard.addresses import path_of
from footfall_analyzer.dashboard.drawing import draw
from footfall_analyzer.dashboard.pins import Pin, read_pins
from footfall_analyzer.dashboard.visits import Visit
from footfall_analyzer.health import health
from footfall_analyzer.questions import (
    Answer,
    Request,
    ask,
    choices,
    known_customers,
    known_groups,
    read_catalogue,
    sql_for,
)
from footfall_analyzer.questions.answer import Cell
from footfall_analyzer.questions.asking import columns_of
from footfall_analyzer.questions.comparison import other_scope
from footfall_analyzer.questions.layout import FOLDED, dimensions, measurable
from footfall_analyzer.questions.scope import Scope
from footfall_analyzer.workspace import Workspace


def brief(visit: Visit) -> Response:
    """The drawing alone. `only` keeps the rows of which one cell is among its values."""
    answer = _answer(visit)
    if kept := set(visit.here.all("only")):
        answer = structs.replace(answer, rows=tuple(row for row in answer.rows if kept.intersection(row[1:])))
    return visit.show("panels/brief", drawing=draw(answer, visit.here, visit.question.chart))


def full(visit: Visit) -> Response:
    question, answer = visit.question, _answer(visit)
    return visit.show(
        "panels/full",
        drawing=draw(answer, visit.here, question.chart),
        measures=_measures(visit, answer),
        page=visit.here.at(path_of("/questions", question.name)),
        is_pinned=Pin.of(question.name, visit.here) in read_pins(visit.workspace.store),
    )


def headline(visit: Visit) -> Response:
    """Every figure of a one-row answer, against the other side of the comparison."""
    workspace, request = visit.workspace, visit.here.request(visit.question.name)
    answer = ask(workspace, structs.replace(request, compare=""))
    other = ask(workspace, _other_side(workspace, request)) if request.compare else None
    return visit.show("panels/headline", answer=answer, now=_figures(answer), other=other, before=_figures(other))


def ranking(visit: Visit) -> Response:
    answer = ask(visit.workspace, visit.here.request("adoption"))
    most, least = (draw(answer, visit.here.changed(sort=order)) for order in ("-users", "users"))
    return visit.show("panels/ranking", most=most, least=least)


def attributes(visit: Visit) -> Response:
    breakdown = read_catalogue(visit.workspace.config)["breakdown"]
    return visit.show(
        "panels/attributes", names=choices(visit.workspace, breakdown, "attribute", visit.here.parameters)
    )


def picker(visit: Visit) -> Response:
    """A group such as `region`, which only holds others, is left out."""
    workspace = visit.workspace
    groups = known_groups(workspace)
    roots = {each.partition("/")[0] for each in groups if "/" in each} - {*visit.here.all("group")}
    return visit.show(
        "panels/customers" if visit.names["picker"] == "customers" else "panels/comparisons",
        page=visit.here.changed(page=None).at(""),
        customers=known_customers(workspace),
        groups=[each for each in groups if each not in roots],
    )


def data_health(visit: Visit) -> Response:
    return visit.show("panels/health", health=health(visit.workspace))


def _answer(visit: Visit) -> Answer:
    return ask(visit.workspace, visit.here.request(visit.question.name))


def _measures(visit: Visit, answer: Answer) -> list[str]:
    """A comparison holds one measure only, so the others are looked up in the question's own query."""
    if not answer.compared_with:
        return measurable(answer)
    sql = sql_for(visit.workspace, structs.replace(answer.request, compare=""))
    _, numbers = columns_of(visit.workspace.store, sql)
    return [name for name in numbers if name not in {*dimensions(answer.layout), FOLDED}]


def _other_side(workspace: Workspace, request: Request) -> Request:
    scope = other_scope(Scope.of(request, workspace.config, read_directory(workspace.store)), request.compare)
    since, until = (moment.isoformat() if moment else "" for moment in (scope.period.since, scope.period.until))
    return structs.replace(
        request, since=since, until=until, customers=scope.customers, groups=scope.groups, compare=""
    )


def _figures(answer: Answer | None) -> dict[str, Cell]:
    return dict(zip(answer.columns, answer.rows[0], strict=True)) if answer and answer.rows else {}
