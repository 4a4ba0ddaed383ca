"""Who may send and who may read. Every request passes through here, the dashboard's too."""

import hmac
import re
import time
from enum import Enum, auto
from hashlib import sha256

from starlette.requests import Request

from footfall_agent.errors import UsageError
from footfall_analyzer.dashboard.visits import SESSION_COOKIE
from footfall_collector.endpoints import is_loopback
from footfall_collector.serve.rate import RateLimit
from footfall_collector.serve.refusals import Refusal
from footfall_collector.serve.settings import Sender, Serve, with_tokens

SESSION_SECONDS = 30 * 86_400
DEFAULT_RATE = 1000

ANYBODY = Sender(token="")
_CHALLENGE = {"WWW-Authenticate": 'Bearer realm="footfall"'}


class Right(Enum):
    """What a route asks of a request."""

    NONE = auto()
    SEND = auto()
    SHIP = auto()
    """Like SEND, with a token that is not public."""
    SIGN_IN = auto()
    """Like READ, before there is a token to show."""
    READ = auto()


class Access:
    def __init__(self, settings: Serve) -> None:
        """Raises UsageError for settings that would expose the server."""
        settings = with_tokens(settings)
        # A proxy exposes a server wherever it listens.
        self._local = is_loopback(settings.host) and not settings.proxy
        if not self._local:
            _check_exposed(settings)
        self.encrypted = settings.proxy or bool(settings.certificate)
        self._proxy = settings.proxy
        self._read_token = settings.read_token.encode()
        # Looking up a digest takes a time that says nothing about any token.
        self._senders = {sha256(sender.token.encode()).digest(): sender for sender in settings.sender}
        self._origins = re.compile("|".join(map(_origin_pattern, settings.origins)) or "(?!)")
        rate = settings.rate or (None if self._local else DEFAULT_RATE)
        self._rate = RateLimit(rate) if rate else None

    def admit(self, request: Request, right: Right) -> Sender:
        """The sender, where the right is one to send. Raises Refusal."""
        if self._rate and not self._rate.allows(self._address(request)):
            raise Refusal(429, "too many requests from this address")
        # Another site can point its own name at this machine, and its pages then pass for ours.
        if self._local and not is_loopback(_host_name(request.headers.get("host", "localhost"))):
            raise Refusal(403, "a local server answers only to localhost", "behind a proxy, start it with --proxy")
        if right in (Right.READ, Right.SIGN_IN):
            if not self._from_own_page(request) and not _follows_link(request):
                raise Refusal(403, "pages of other sites may not read")
            if right is Right.READ and not self._may_read(request):
                raise Refusal(401, "reading needs the reading token", headers=_CHALLENGE)
            return ANYBODY
        if right is Right.NONE and "origin" not in request.headers:
            return ANYBODY
        if not self._from_own_page(request) and not self.allowed_origin(request):
            raise Refusal(403, "this origin may not send", "add it to `origins` under [serve] in footfall.toml")
        if right is Right.NONE or request.method == "OPTIONS":
            return ANYBODY
        return self._sender(request, right)

    def allowed_origin(self, request: Request) -> str | None:
        origin = request.headers.get("origin")
        return origin if origin and self._origins.fullmatch(origin) else None

    def is_read_token(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(), self._read_token)

    def session(self, expiry: int) -> str:
        """A cookie's value. It is signed with the token, so it holds on every collector until the token changes."""
        return f"{expiry}.{hmac.digest(self._read_token, b'session %d' % expiry, 'sha256').hex()}"

    def _may_read(self, request: Request) -> bool:
        if not self._read_token or self.is_read_token(_bearer(request)):
            return True
        session = re.fullmatch(r"([0-9]{1,12})\.[0-9a-f]+", request.cookies.get(SESSION_COOKIE, ""))
        if session is None or int(session[1]) < time.time():
            return False
        return hmac.compare_digest(session[0], self.session(int(session[1])))

    def _sender(self, request: Request, right: Right) -> Sender:
        if not self._senders:
            return ANYBODY
        bearer = _bearer(request)
        sender = self._senders.get(sha256((bearer or request.query_params.get("token", "")).encode()).digest())
        if sender is None:
            raise Refusal(401, "sending needs a sender's token", headers=_CHALLENGE)
        if not bearer and not sender.public:
            raise Refusal(401, "only a public token may be given in the URL", headers=_CHALLENGE)
        if sender.public and right is Right.SHIP:
            raise Refusal(403, "a public token may not ship a spool")
        return sender

    def _from_own_page(self, request: Request) -> bool:
        """True too for a request that comes from no page at all."""
        site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
        if self._proxy and site == "same-origin":  # A proxy may have rewritten Host.
            return True
        own_origin = origin is None or origin.partition("://")[2] == request.headers.get("host")
        return own_origin and site in (None, "none", "same-origin")

    def _address(self, request: Request) -> str:
        # Only the last entry is the proxy's own. The sender may have made up the others.
        if self._proxy and (forwarded := request.headers.getlist("x-forwarded-for")):
            return forwarded[-1].rpartition(",")[2].strip()[:64]
        return request.client.host if request.client else ""


def _check_exposed(settings: Serve) -> None:
    missing = []
    if not settings.sender:
        missing.append("a token for senders (FOOTFALL_SEND_TOKEN, or [[serve.sender]])")
    if not settings.read_token:
        missing.append("a token for readers (FOOTFALL_READ_TOKEN, or read_token under [serve])")
    if not settings.certificate and not settings.proxy:
        missing.append("TLS (--certificate and --private-key, or --proxy if a proxy in front provides it)")
    if missing:
        place = "behind a proxy" if settings.proxy else f"on {settings.host or 'every address'}"
        raise UsageError(f"other machines can reach a server {place}, so it needs " + ", and ".join(missing))


def _origin_pattern(origin: str) -> str:
    """Browsers send an origin in lower case, with no slash at the end and no default port."""
    origin = re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", origin.lower().removesuffix("/"))
    return ".*" if origin == "*" else re.escape(origin).replace(r"\*", "[a-z0-9_.-]+")


def _host_name(host: str) -> str:
    return re.sub(r":[0-9]*$", "", host).strip("[]").lower()


def _bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _follows_link(request: Request) -> bool:
    headers = request.headers
    opens_page = headers.get("sec-fetch-mode") == "navigate" and headers.get("sec-fetch-dest") == "document"
    return request.method == "GET" and opens_page and "origin" not in headers
