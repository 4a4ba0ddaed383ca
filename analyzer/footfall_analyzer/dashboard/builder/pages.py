"""The builder's page, and its preview."""

from starlette.responses import Response

from footfall_agent.errors import FootfallError
from footfall_analyzer.dashboard import builder
from footfall_analyzer.dashboard.addresses import Address, path_of
from footfall_analyzer.dashboard.drawing import CHARTS, draw
from footfall_analyzer.dashboard.pins import Pin, set_pin
from footfall_analyzer.dashboard.visits import Visit, redirect, status_of
from footfall_analyzer.questions import Request, ask, choices, read_catalogue
from footfall_analyzer.workspace import Workspace

_SUGGESTED_VALUES = 200


def form(visit: Visit) -> Response:
    return _form(visit, visit.here)


def preview(visit: Visit) -> Response:
    design = builder.Design.of(visit.here)
    answer = ask(visit.workspace, visit.here.request("draft"), builder.draft_of(design))
    return visit.show("panels/preview", drawing=draw(answer, visit.here), text=builder.text_of(design))


def save_question(visit: Visit) -> Response:
    filled, workspace = visit.form, visit.workspace
    try:
        name = builder.save(workspace.config, builder.Design.of(filled))
    except FootfallError as error:
        return _form(visit, filled, status_of(error), str(error))
    page = filled.to(path_of("/questions", name))
    if filled.get("pin"):
        set_pin(workspace.store, Pin.of(name, page), True)
    return redirect(page)


def _form(visit: Visit, here: Address, status: int = 200, problem: str = "") -> Response:
    workspace, design = visit.workspace, builder.Design.of(here)
    breakdown = read_catalogue(workspace.config)["breakdown"]
    attributes = choices(workspace, breakdown, "attribute", {"event": design.event}) if design.event else []
    splits = {"customer": "Customer"} | ({} if design.event else {"feature": "Feature"})
    return visit.show(
        "pages/builder",
        status,
        here=here,
        problem=problem,
        design=design,
        builder=builder,
        charts=CHARTS,
        events=choices(workspace, breakdown, "event"),
        attributes=attributes,
        measures={name: label for name, (label, _) in builder.MEASURES.items()},
        splits=splits | {builder.ATTRIBUTE + name: name for name in attributes},
        values={each.attribute: _values(workspace, design.event, each.attribute) for each in design.filters},
    )


def _values(workspace: Workspace, event: str, attribute: str) -> list[str]:
    """They come from `breakdown`, so a picker shows no value that an answer would not."""
    if not event:
        return []
    answer = ask(workspace, Request("breakdown", {"event": event, "attribute": attribute}))
    values = (str(record["value"]) for record in answer.result.records())
    return [value for value in values if value not in {"(none)", "(other)"}][:_SUGGESTED_VALUES]
