"""The Python API. Each call opens the store and closes it again, so a notebook holds nothing between cells."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from os import PathLike, environ
from pathlib import Path
from typing import Any

from footfall_agent.errors import UsageError
from footfall_analyzer import questions as engine
from footfall_analyzer.config import convert, read_config
from footfall_analyzer.questions import Answer, Question, Request
from footfall_analyzer.questions.parameters import as_typed
from footfall_analyzer.store import Result
from footfall_analyzer.store.readonly import read
from footfall_analyzer.workspace import Workspace, open_workspace

type Place = str | PathLike[str] | None

_LISTS = (list, tuple, set)
_one_engine = threading.Lock()


def ask(
    question: str, parameters: Mapping[str, object] = {}, *, config: Place = None, home: Place = None, **options: Any
) -> Answer:
    """Answer a question. `options` are customers, groups, since, until, by, compare, measure and timezone."""
    fields = {name: _option(name, value) for name, value in options.items() if value is not None}
    texts = {name: _parameter(value) for name, value in parameters.items()}
    try:
        request = convert({**fields, "question": question, "parameters": texts}, Request)
    except ValueError as error:
        raise UsageError(str(error)) from None
    with _opened(config, home) as workspace:
        engine.prepare(workspace)
        return engine.ask(workspace, request)


def sql(query: str, parameters: Mapping[str, object] = {}, *, config: Place = None, home: Place = None) -> Result:
    """Run one read-only query. Parameters are written as in ClickHouse: {name:String}."""
    with _opened(config, home) as workspace:
        return read(workspace.store, query, parameters)


def questions(*, config: Place = None) -> Mapping[str, Question]:
    """The built-in questions and your own, by name."""
    return engine.read_catalogue(read_config(_config(config))).questions


def _option(name: str, value: object) -> list[str] | str:
    return _texts(value) if name in ("customers", "groups") else str(value)


def _parameter(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}s"
    return as_typed(tuple(_texts(value))) if isinstance(value, _LISTS) else str(value)


def _texts(value: object) -> list[str]:
    return list(map(str, value if isinstance(value, _LISTS) else [value]))


def _config(place: Place) -> Path | None:
    place = place or environ.get("FOOTFALL_CONFIG")
    return Path(place) if place else None


@contextmanager
def _opened(config: Place, home: Place) -> Iterator[Workspace]:
    with _one_engine, open_workspace(_config(config), Path(home).absolute() if home else None) as workspace:
        yield workspace
