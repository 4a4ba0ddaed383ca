"""A run is one asking of a question, kept with its outcome."""

import secrets
import time
from datetime import UTC, datetime
from hashlib import sha256
from typing import Literal

import msgspec
from msgspec import json, structs

from footfall_agent.errors import FootfallError, UsageError
from footfall_analyzer.questions import Answer, Request, ask
from footfall_analyzer.questions.answer import Cell
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store
from footfall_analyzer.workspace import Workspace

ID_BYTES = 6


class Run(msgspec.Struct, frozen=True):
    id: str
    time: datetime
    schedule: str
    """Empty for one that was saved on demand."""
    status: Literal["ok", "failed"]
    error: str
    duration_ms: float
    request: Request
    rows: int


def save(workspace: Workspace, request: Request, schedule: str = "", id: str = "") -> tuple[Run, Answer]:
    """Ask a question and keep the run. One that fails is kept too, and its error is raised.

    Runs with one id are stored once.
    """
    try:
        json.encode(request)
    except UnicodeEncodeError as error:  # Such a run could not be kept even as a failure.
        raise UsageError(f"{error.object!a} is not UTF-8 text") from None
    id, now, started = id or secrets.token_hex(ID_BYTES), datetime.now(UTC), time.monotonic()

    def elapsed() -> float:
        return round((time.monotonic() - started) * 1000, 1)

    try:
        answer = ask(workspace, request)
    except FootfallError as error:
        _store(workspace.store, Run(id, now, schedule, "failed", str(error), elapsed(), request, 0), None)
        raise
    run = Run(id, now, schedule, "ok", "", elapsed(), answer.request, len(answer.rows))
    _store(workspace.store, run, answer)
    return run, answer


def list_runs(store: Store, question: str = "", schedule: str = "", limit: int = 100, id: str = "") -> list[Run]:
    """The newest first."""
    chosen = {"id": id, "question": question, "schedule": schedule, "limit": limit}
    records = store.query(sql_beside(__file__, "runs"), chosen).records()
    return msgspec.convert([record | {"request": json.decode(record["request"])} for record in records], list[Run])


def open_run(store: Store, id: str) -> tuple[Run, Answer | None]:
    """The answer as it was given. A run that failed has none."""
    if not id or not (runs := list_runs(store, id=id)):
        raise UsageError(f"there is no run {id!r}; `footfall runs` lists them")
    if runs[0].status == "failed":
        return runs[0], None
    ((answer, content),) = store.query("SELECT answer, content FROM runs FINAL WHERE id = {id:String}", {"id": id}).rows
    cells = store.query(
        "SELECT cells FROM run_rows FINAL WHERE content = {content:UInt64} ORDER BY number", {"content": content}
    )
    rows = tuple(map(json.Decoder(tuple[Cell, ...]).decode, (row for (row,) in cells.rows)))
    return runs[0], structs.replace(json.decode(answer, type=Answer), rows=rows)


def _store(store: Store, run: Run, answer: Answer | None) -> None:
    """Whatever is about one customer is stored under its name, so that it is erased with that customer."""
    customers = answer.basis.customers if answer else run.request.customers
    only = customers[0] if len(customers) == 1 and not run.request.groups else ""
    row = {
        **{name: getattr(run, name) for name in ("id", "time", "schedule", "error", "duration_ms", "rows")},
        "question": run.request.question,
        "customer": only,
        "ok": int(run.status == "ok"),
        "request": json.encode(run.request).decode(),
    }
    if answer:
        row["answer"] = json.encode(structs.replace(answer, rows=())).decode()
        row["content"] = _store_rows(store, answer, only)
    store.insert("runs", list(row), [tuple(row.values())])


def _store_rows(store: Store, answer: Answer, only: str) -> int:
    at = answer.columns.index("customer") if "customer" in answer.columns else None
    rows = [(only if at is None else str(row[at]), json.encode(row).decode()) for row in answer.rows]
    content = int.from_bytes(sha256(json.encode(rows)).digest()[:8])
    numbered = [(content, number, *row) for number, row in enumerate(rows)]
    store.insert("run_rows", ("content", "number", "customer", "cells"), numbered)
    return content
