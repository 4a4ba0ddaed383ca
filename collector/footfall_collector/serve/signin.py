"""The page on which a reader trades the reading token for a cookie."""

import re
import time
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import parse_qsl, urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from footfall_analyzer.dashboard.visits import SESSION_COOKIE
from footfall_collector.serve.access import SESSION_SECONDS, Access
from footfall_collector.serve.bodies import Allowance

PATH = "/sign-in"

_MAX_FORM_BYTES = 64 << 10
_PAGE = Template(Path(__file__).with_name("signin.html").read_text(encoding="utf-8"))
_POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'"}


def instead_of(request: Request) -> Response:
    """The page, in the place of one that needs the token."""
    path, query = request.scope["raw_path"], request.scope["query_string"]
    return _page((b"%b?%b" % (path, query) if query else path).decode("latin-1"))


def _page(destination: str, problem: str = "", status: int = 401) -> Response:
    action = f"{PATH}?{urlencode({'next': destination})}"
    headers = _POLICY | {"WWW-Authenticate": "Bearer", "Cache-Control": "no-store"}
    return HTMLResponse(_PAGE.substitute(action=escape(action), problem=escape(problem)), status, headers)


async def sign_in(access: Access, request: Request, allowance: Allowance, _: object) -> Response:
    destination = request.query_params.get("next", "/")
    if not re.fullmatch(r"/(?![/\\])[!-~]*", destination):  # Anything else could lead to another site.
        destination = "/"
    if request.method != "POST":
        return _page(destination, status=200)
    form = dict(parse_qsl((await allowance.read(request, _MAX_FORM_BYTES)).decode(errors="replace")))
    if not access.is_read_token(form.get("token", "").strip()):
        return _page(destination, "That is not the reading token.")
    response = RedirectResponse(destination, 303)
    session = access.session(int(time.time()) + SESSION_SECONDS)
    # Lax, so that a link from a colleague opens without another sign-in.
    response.set_cookie(
        SESSION_COOKIE, session, SESSION_SECONDS, secure=access.encrypted, httponly=True, samesite="lax"
    )
    return response


async def sign_out(*_: object) -> Response:
    response = RedirectResponse(PATH, 303)
    response.delete_cookie(SESSION_COOKIE)
    return response
