"""The API's OpenAPI description. Its schemas come from the types that are sent, and each question has a path."""

from importlib.metadata import version
from typing import Any

import msgspec

from footfall_analyzer.dashboard.addresses import PARAMETER, path_of
from footfall_analyzer.health import Health
from footfall_analyzer.questions import Answer, Catalogue, Parameter, Question
from footfall_analyzer.questions.files import Shape
from footfall_analyzer.questions.parameters import as_typed
from footfall_analyzer.saved import Run

type Json = dict[str, Any]

_TEXT: Json = {"type": "string"}
_TEXTS: Json = {"type": "array", "items": _TEXT}
_RECORDS: Json = {"type": "array", "items": {"type": "object"}, "description": "An object for each row, by column."}

OPTIONS: dict[str, tuple[str, Json]] = {
    "since": ("The start, inclusive: 2026-03-02, 2026-03, or 30d ago. By default, all time.", _TEXT),
    "until": ("The end, exclusive.", _TEXT),
    "customer": ("Only these customers.", _TEXTS),
    "group": ("Only these groups' customers.", _TEXTS),
    "by": ("Split by `customer` or by a group's subgroups; `none` pools.", _TEXT),
    "compare": ("previous, SINCE..UNTIL, customer=NAME, group=NAME or all.", _TEXT),
    "measure": ("The column to draw and to compare.", _TEXT),
    "timezone": ("Where days begin.", _TEXT),
    "format": ("How the answer is written.", {"type": "string", "enum": ["json", "csv", "parquet"], "default": "json"}),
}


class Summary(msgspec.Struct):
    name: str
    title: str
    description: str
    topic: str
    shape: Shape
    parameters: dict[str, Parameter]
    built_in: bool


class Questions(msgspec.Struct):
    """Every question, and what is wrong with each file that is left out."""

    questions: list[Summary]
    faults: dict[str, str]


class Query(msgspec.Struct, forbid_unknown_fields=True):
    query: str


class Problem(msgspec.Struct):
    error: str


def description(catalogue: Catalogue) -> Json:
    (answer, questions, health, runs, query, problem), schemas = msgspec.json.schema_components(
        [Answer, Questions, Health, list[Run], Query, Problem], ref_template="#/components/schemas/{name}"
    )
    schemas["Answer"]["properties"]["rows"] = _RECORDS
    files: Json = {"text/csv": {"schema": _TEXT}, "application/vnd.apache.parquet": {}}

    def operation(name: str, summary: str, schema: Json, *parameters: Json) -> Json:
        content = _as_json(schema) | (files if schema is answer else {})
        responses = {
            "200": {"description": summary, "content": content},
            "400": {"description": "The request or the question is wrong.", "content": _as_json(problem)},
            "401": {"description": "The server needs the reading token."},
            "503": {"description": "The store cannot answer now.", "content": _as_json(problem)},
        }
        return {"operationId": name, "summary": summary, "parameters": list(parameters), "responses": responses}

    options = {name: {"$ref": f"#/components/parameters/{name}"} for name in OPTIONS}
    filters = _in_query("question", "Only its runs.", _TEXT), _in_query("limit", "At most.", {"type": "integer"})
    reads = {
        "/api/questions": operation("questions", "The questions", questions),
        "/api/questions/{question}/choices/{parameter}": operation(
            "choices", "The values that a parameter can have", _TEXTS, _in_path("question"), _in_path("parameter")
        ),
        "/api/customers": operation("customers", "The customers", _TEXTS),
        "/api/groups": operation("groups", "The groups of customers", _TEXTS),
        "/api/health": operation("health", "What reports, and what was lost", health),
        "/api/runs": operation("runs", "Saved runs, newest first", runs, *filters),
        "/api/runs/{run}": operation("run", "A saved run's answer", answer, _in_path("run"), options["format"]),
    }
    for name, each in catalogue.questions.items():
        asked = operation(f"ask-{name}", each.title, answer, *_parameters(each), *options.values())
        reads[path_of("/api/answers", name)] = asked | {"description": each.description, "tags": [each.topic]}
    sql = operation("sql", "Run one read-only query", {"type": "object", "properties": {"rows": _RECORDS}})
    return {
        "openapi": "3.1.0",
        "info": {"title": "Footfall", "version": version("footfall")},
        "paths": {path: {"get": each} for path, each in reads.items()}
        | {"/api/sql": {"post": sql | {"requestBody": {"required": True, "content": _as_json(query)}}}},
        "security": [{}, {"token": []}],
        "components": {
            "schemas": schemas,
            "parameters": {name: _in_query(name, *option) for name, option in OPTIONS.items()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "description": "The reading token."}},
        },
    }


def _parameters(question: Question) -> list[Json]:
    parameters = []
    for name, each in question.parameters.items():
        schema = _TEXT | ({"enum": each.fixed_choices} if each.fixed_choices else {})
        schema |= {} if each.default is None else {"default": as_typed(each.default)}
        about = f"{each.type}: {each.description}" if each.description else each.type
        parameters.append(_in_query(PARAMETER + name, about, schema) | {"required": each.default is None})
    return parameters


def _as_json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _in_query(name: str, about: str, schema: Json) -> Json:
    return {"name": name, "in": "query", "description": about, "schema": schema}


def _in_path(name: str) -> Json:
    return {"name": name, "in": "path", "required": True, "schema": _TEXT}
