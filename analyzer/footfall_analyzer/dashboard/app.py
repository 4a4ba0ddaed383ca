"""The dashboard's routes."""

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from footfall_analyzer.dashboard import api, assets, pages, panels, runs
from footfall_analyzer.dashboard.builder import pages as builder
from footfall_analyzer.dashboard.visits import failure, route
from footfall_analyzer.workspace import Workspace

MAX_BODY = 1 << 20

_POLICY = assets.policy("'self'", "'self'", "connect-src 'self'", "form-action 'self'", "frame-ancestors 'none'")
_PROBLEMS = {404: "There is nothing at this address.", 413: f"A request can be at most {MAX_BODY >> 20} MiB."}


def create_app(workspace: Workspace) -> ASGIApp:
    """It trusts every request, so whoever serves it decides who may read. No GET changes anything."""
    routes = [
        route("/", pages.overview),
        route("/features", pages.plain),
        route("/feature", pages.plain),
        route("/customers", pages.plain),
        route("/customer", pages.customer),
        route("/heat-map", pages.plain),
        route("/health", pages.plain),
        route("/questions", pages.questions),
        route("/questions/{question}", pages.question),
        route("/questions/{question}/report", pages.report),
        route("/questions/{question}/pin", pages.pin, "POST"),
        route("/questions/{question}/runs", runs.save_run, "POST"),
        route("/period", pages.period),
        route("/builder", builder.form),
        route("/builder", builder.save_question, "POST"),
        route("/runs", runs.history),
        route("/runs/compare", runs.comparison),
        route("/runs/{run}", runs.run),
        route("/sql", pages.console),
        route("/sql", pages.console, "POST"),
        route("/panels/brief/{question}", panels.brief),
        route("/panels/full/{question}", panels.full),
        route("/panels/headline/{question}", panels.headline),
        route("/panels/ranking", panels.ranking),
        route("/panels/attributes", panels.attributes),
        route("/panels/picker/{picker}", panels.picker),
        route("/panels/health", panels.data_health),
        route("/panels/preview", builder.preview),
        *api.ROUTES,
        Route("/static/{name}", _static),
    ]
    app = Starlette(
        routes=routes,
        middleware=[Middleware(_Policed), Middleware(GZipMiddleware, compresslevel=1)],
        exception_handlers={HTTPException: _refused},
        max_body_size=MAX_BODY,
    )
    app.state.workspace = workspace
    return app


class _Policed:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        await self._app(scope, receive, send_with_policy)


def _static(request: Request) -> Response:
    if (name := request.path_params["name"]) not in assets.NAMES:
        raise HTTPException(404)
    asset = assets.asset(name)
    return Response(asset.text, 200, {"Cache-Control": "private, max-age=31536000, immutable"}, asset.media_type)


def _refused(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = failure(request, error.status_code, _PROBLEMS.get(error.status_code, error.detail))
    response.headers.update(error.headers or {})
    return response
