"""The JSON API. An answer is the very object that `footfall ask --format json` prints."""

import msgspec
from starlette.responses import Response

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer import saved
from footfall_analyzer.dashboard import openapi
from footfall_analyzer.dashboard.addresses import ALL_TIME, PARAMETER
from footfall_analyzer.dashboard.visits import Visit, download, route
from footfall_analyzer.formats import as_csv, as_json
from footfall_analyzer.health import health
from footfall_analyzer.questions import Answer, ask, choices, known_customers, known_groups, read_catalogue
from footfall_analyzer.store.readonly import read

_JSON = "application/json"


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type=_JSON)


def _questions(visit: Visit) -> Response:
    catalogue = read_catalogue(visit.workspace.config)
    listed = [msgspec.convert(each, openapi.Summary, from_attributes=True) for each in catalogue.questions.values()]
    return _json(openapi.Questions(listed, dict(catalogue.faults)))


def _choices(visit: Visit) -> Response:
    question, name = visit.question, visit.names["parameter"]
    if name not in question.parameters:
        raise UsageError(f"{question.name} has no parameter {name!r}{suggestion(name, list(question.parameters))}")
    try:
        return _json(choices(visit.workspace, question, name, visit.here.parameters))
    except ValueError as error:
        raise UsageError(f"{question.name}: {error}") from None


def _answer(visit: Visit) -> Response:
    """Like `footfall ask`, and unlike a page, it covers all time by default and refuses an unknown option."""
    here = visit.here
    for name, _ in here.query:
        if name not in openapi.OPTIONS and not name.startswith(PARAMETER):
            raise UsageError(f"there is no option {name!r}{suggestion(name, list(openapi.OPTIONS))}")
    request = here.changed(since=here.get("since", ALL_TIME)).request(visit.question.name)
    request = msgspec.structs.replace(request, parameters=here.parameters, compare=here.get("compare"))
    return _formatted(ask(visit.workspace, request), here.get("format", "json"))


def _formatted(answer: Answer, format: str) -> Response:
    name = f"{answer.request.question}.{format}"
    match format:
        case "json":
            return Response(answer.as_json(), media_type=_JSON)
        case "csv":
            return download(as_csv(answer.result), name, "text/csv")
        case "parquet":
            return download(answer.as_parquet(), name, "application/vnd.apache.parquet")
    raise UsageError(f"there is no format {format!r}; choose from csv, json, parquet")


def _sql(visit: Visit) -> Response:
    try:
        query = msgspec.json.decode(visit.body, type=openapi.Query).query
    except (ValueError, RecursionError) as error:
        raise UsageError(f'send {{"query": "SELECT ..."}}: {error}') from None
    return Response(as_json(read(visit.workspace.store, query)), media_type=_JSON)


def _runs(visit: Visit) -> Response:
    return _json(
        saved.list_runs(visit.workspace.store, visit.here.get("question"), limit=visit.here.number("limit", 100))
    )


def _run(visit: Visit) -> Response:
    run, answer = saved.open_run(visit.workspace.store, visit.names["run"])
    if answer is None:
        raise UsageError(f"the run {run.id} failed: {run.error}")
    return _formatted(answer, visit.here.get("format", "json"))


ROUTES = [
    route("/api/openapi.json", lambda visit: _json(openapi.description(read_catalogue(visit.workspace.config)))),
    route("/api/questions", _questions),
    route("/api/questions/{question}/choices/{parameter}", _choices),
    route("/api/answers/{question}", _answer),
    route("/api/customers", lambda visit: _json(known_customers(visit.workspace))),
    route("/api/groups", lambda visit: _json(known_groups(visit.workspace))),
    route("/api/health", lambda visit: _json(health(visit.workspace))),
    route("/api/runs", _runs),
    route("/api/runs/{run}", _run),
    route("/api/sql", _sql, "POST"),
]
