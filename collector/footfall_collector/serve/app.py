"""The ASGI application: Footfall's own routes, with the dashboard at every other path."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import structlog
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from footfall_analyzer.workspace import Workspace
from footfall_collector.serve import signin
from footfall_collector.serve.access import ANYBODY, Access, Right
from footfall_collector.serve.bodies import Allowance, Budget
from footfall_collector.serve.health import Health
from footfall_collector.serve.metrics import Metrics
from footfall_collector.serve.receiving import Receiver
from footfall_collector.serve.refusals import Refusal
from footfall_collector.serve.rejections import Rejections
from footfall_collector.serve.settings import Sender

_GET, _POST = ("GET", "HEAD"), ("POST", "OPTIONS")
_LOG_PAUSE_SECONDS = 60
_SCRIPT = Path(__file__).with_name("footfall.js").read_bytes()

# Other sites may neither frame nor embed what needs the right to read. The dashboard can set its own instead.
_PRIVATE_HEADERS = {
    "Cache-Control": "private, no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "SAMEORIGIN",
}

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Route:
    right: Right
    methods: tuple[str, ...]
    answer: Callable[[Request, Allowance, Sender], Awaitable[Response]]
    source: str = ""
    """The source under which its unreadable requests are counted."""


class Application:
    def __init__(self, workspace: Workspace, access: Access, dashboard: ASGIApp) -> None:
        self.metrics = Metrics()
        self.health = Health(workspace.store)
        self.rejections = Rejections(workspace.store, self.metrics)
        self._access = access
        self._dashboard = dashboard
        self._budget = Budget()
        self._quiet_until: dict[tuple[str, str], float] = {}
        self.metrics.held.set_function(lambda: self._budget.held)
        receiver = Receiver(workspace, self.metrics, self.rejections)
        self._routes = {
            "/v1/traces": Route(Right.SEND, _POST, receiver.traces, "otlp"),
            "/v1/events": Route(Right.SEND, _POST, receiver.events, "browser"),
            "/v1/spool": Route(Right.SHIP, _POST, receiver.spool, "agent"),
            "/v1/key": Route(Right.SHIP, _GET, receiver.key),
            "/footfall.js": Route(Right.NONE, _GET, _script),
            "/healthz": Route(Right.NONE, _GET, self.health.page),
            "/metrics": Route(Right.READ, _GET, self.metrics.page),
            signin.PATH: Route(Right.SIGN_IN, (*_GET, "POST"), partial(signin.sign_in, access)),
            "/sign-out": Route(Right.SIGN_IN, ("POST",), signin.sign_out),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._access.encrypted:
            scope["scheme"] = "https"  # Behind a proxy too, or redirects would leave TLS.
        request = Request(scope, receive)
        route = self._routes.get(scope["path"])
        label, right = (scope["path"], route.right) if route else ("dashboard", Right.READ)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                self.metrics.requests.labels(label, message["status"]).inc()
                for name, value in self._headers(request, right).items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        with suppress(ClientDisconnect):
            response = await self._response(request, route, label, right)
            await response(scope, receive, send_with_headers)

    async def _response(self, request: Request, route: Route | None, label: str, right: Right) -> ASGIApp:
        sender, allowance = ANYBODY, Allowance(self._budget)
        try:
            sender = self._access.admit(request, right)
            if route is None:
                return self._dashboard
            if request.method not in route.methods:
                raise Refusal(405, "method not allowed", headers={"Allow": ", ".join(route.methods)})
            if request.method == "OPTIONS":
                return _preflight(request)
            with allowance:
                return await route.answer(request, allowance, sender)
        except Refusal as refusal:
            self._report(refusal, label)
            if route and route.source and refusal.status in (400, 413, 415):
                self.rejections.add(route.source, sender.customer, refusal.reason, subject=refusal.subject)
            response = refusal.as_status(request) if label == "/v1/traces" else refusal.as_text()
        await allowance.discard(request)
        if response.status_code == 401 and right is Right.READ and "text/html" in request.headers.get("accept", ""):
            return signin.instead_of(request)
        return response

    def _headers(self, request: Request, right: Right) -> dict[str, str]:
        if right in (Right.READ, Right.SIGN_IN):
            return _PRIVATE_HEADERS
        if origin := self._access.allowed_origin(request):
            return {"Access-Control-Allow-Origin": origin, "Access-Control-Expose-Headers": "Retry-After"}
        return {}

    def _report(self, refusal: Refusal, route: str) -> None:
        """The metrics count every refusal. The log tells of each kind now and then, and never of the sender."""
        if (now := time.monotonic()) >= self._quiet_until.get((route, refusal.reason), 0):
            self._quiet_until[route, refusal.reason] = now + _LOG_PAUSE_SECONDS
            log.warning("refused a request", route=route, status=refusal.status, reason=refusal.reason)


async def _script(*_: object) -> Response:
    headers = {
        "Cache-Control": "public, max-age=3600",
        "Cross-Origin-Resource-Policy": "cross-origin",
        "Vary": "Origin",
    }
    return Response(_SCRIPT, headers=headers, media_type="text/javascript")


def _preflight(request: Request) -> Response:
    headers = {
        "Access-Control-Allow-Methods": "POST",
        "Access-Control-Allow-Headers": request.headers.get("access-control-request-headers", "content-type"),
        "Access-Control-Max-Age": "7200",
    }
    return Response(status_code=204, headers=headers)
