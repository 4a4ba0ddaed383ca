"""One request to the dashboard, and what is sent back when it cannot be answered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

import structlog
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from footfall_agent.errors import FootfallError, UsageError
from footfall_analyzer.dashboard.addresses import Address
from footfall_analyzer.dashboard.rendering import render
from footfall_analyzer.questions import Question, read_catalogue
from footfall_analyzer.store import StoreError, StoreUnavailable
from footfall_analyzer.workspace import Workspace

SESSION_COOKIE = "footfall_session"
"""Whoever serves the dashboard sets and checks it. Here it only brings up the button to sign out."""

log = structlog.get_logger()


@dataclass(frozen=True)
class Visit:
    workspace: Workspace
    here: Address
    names: Mapping[str, str]
    """The variable parts of the path."""
    body: bytes
    signed_in: bool

    @property
    def form(self) -> Address:
        return Address.parse(self.here.path, self.body.decode(errors="replace"))

    @cached_property
    def question(self) -> Question:
        """The one that the path names."""
        return read_catalogue(self.workspace.config)[self.names["question"]]

    def show(self, template: str, status: int = 200, **values: Any) -> Response:
        return HTMLResponse(render(template, **{"here": self.here, "signed_in": self.signed_in} | values), status)


def route(path: str, handler: Callable[[Visit], Response], method: str = "GET") -> Route:
    """Handlers wait for the store, so they run in threads."""

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(_answer, handler, request, await request.body())

    return Route(path, endpoint, methods=[method])


def redirect(address: Address) -> Response:
    return RedirectResponse(str(address), 303)


def download(content: bytes, name: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})


def status_of(error: FootfallError) -> int:
    if isinstance(error, StoreUnavailable):
        return 503
    return 400 if isinstance(error, UsageError | StoreError) else 500


def failure(request: Request, status: int, problem: str) -> Response:
    """In the form that the caller expects: JSON, a panel or a page."""
    folder = request.scope["path"].split("/")[1]
    if folder == "api":
        return JSONResponse({"error": problem}, status)
    template = "panels/failure" if folder == "panels" else "pages/failure"
    return HTMLResponse(render(template, here=Address("/"), signed_in=False, status=status, problem=problem), status)


def _answer(handler: Callable[[Visit], Response], request: Request, body: bytes) -> Response:
    state, scope = request.app.state, request.scope
    try:
        state.workspace = workspace = state.workspace.refreshed()
        here = Address.parse(quote(scope["path"]), scope["query_string"].decode(errors="replace"))
        return handler(Visit(workspace, here, request.path_params, body, SESSION_COOKIE in request.cookies))
    except FootfallError as error:
        return failure(request, status_of(error), str(error))
    except Exception:
        log.exception("a page failed", handler=handler.__name__)
        return failure(request, 500, "Footfall could not make this. The server's log says why.")
