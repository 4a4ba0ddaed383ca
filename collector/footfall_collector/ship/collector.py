"""Sends chunks to `footfall serve`. It needs only the standard library, so it adds nothing to an image."""

import json
import os
import re
import urllib.request
from compression import zstd
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from typing import Protocol
from urllib.error import URLError

from footfall_agent.errors import UsageError
from footfall_agent.spool.chunks import CONTENT_TYPE, Chunk
from footfall_collector.endpoints import Endpoint
from footfall_collector.retries import DeliveryError, Refused, Rejected, Unreachable, connection_failure

TOKEN_VARIABLE = "FOOTFALL_SEND_TOKEN"
CONTACT_TIMEOUT = 10
SEND_TIMEOUT = 60
MAX_REPLY_BYTES = 4096


class Headers(Protocol):
    def get(self, name: str, default: str, /) -> str: ...


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Headers
    body: bytes

    @property
    def fingerprint(self) -> str | None:
        """What a collector answers to GET /v1/key."""
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            if self.status == HTTPStatus.OK and re.fullmatch(
                "[0-9a-f]+", found := json.loads(self.body)["fingerprint"]
            ):
                return str(found)
        return None

    def failure(self, endpoint: Endpoint, credentials: str) -> DeliveryError:
        """What it means that this is not an acknowledgement. `credentials` says where those are set."""
        is_text = self.headers.get("Content-Type", "").startswith("text/plain")
        answer = f"HTTP {self.status} {self.body[:200].decode(errors='replace') if is_text else ''}".strip()
        match self.status:
            case 400 | 409 | 413 | 422:
                return Rejected(endpoint.explain(answer))
            case 401 | 403:
                return Refused(endpoint.explain(f"{answer} (check {credentials})"))
            case status if status in (408, 425, 429) or status >= 500:
                seconds = re.fullmatch("[0-9]{1,9}", self.headers.get("Retry-After", "").strip())
                return Unreachable(endpoint.explain(answer), int(seconds[0]) if seconds else 0)
            case status if 300 <= status < 400:
                return Refused(endpoint.explain(f"{answer}: redirects are not followed, so give the final URL"))
        return Refused(endpoint.explain(f"{answer} is not the answer expected here: check the URL and --protocol"))


class Collector:
    at_once = 64  # The collector stores requests that arrive together in one write.

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._base = f"{endpoint.url.scheme}://{endpoint.hosts}{endpoint.url.path.rstrip('/')}"
        self._token = (endpoint.password or endpoint.user or os.environ.get(TOKEN_VARIABLE, "")).strip()
        if not re.fullmatch("[ -~]*", self._token):
            raise UsageError(f"{endpoint}: the token may hold only printable ASCII characters")
        if endpoint.url.query:
            raise UsageError(f"{endpoint}: a collector's URL has no query; the token goes in {TOKEN_VARIABLE}")
        # Built by hand to leave out redirects, which would hand on the token and turn a POST into a GET.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.ProxyHandler({} if endpoint.is_loopback else None))
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.UnknownHandler())
        if endpoint.is_secure:
            self._opener.add_handler(urllib.request.HTTPSHandler(context=endpoint.tls.context()))

    def fingerprint(self) -> str:
        reply = self._request("/v1/key", None, {}, CONTACT_TIMEOUT)
        if fingerprint := reply.fingerprint:
            return fingerprint
        failure = reply.failure(self.endpoint, TOKEN_VARIABLE)
        raise Refused(str(failure)) if isinstance(failure, Rejected) else failure

    def send(self, chunk: Chunk) -> None:
        headers = {"Content-Type": CONTENT_TYPE, "Content-Encoding": "zstd"}
        reply = self._request("/v1/spool", zstd.compress(bytes(chunk), 1), headers, SEND_TIMEOUT)
        # A proxy's login page is a 200, and has stored nothing.
        if reply.status != HTTPStatus.NO_CONTENT:
            raise reply.failure(self.endpoint, TOKEN_VARIABLE)

    def close(self) -> None:
        self._opener.close()

    def _request(self, path: str, body: bytes | None, headers: dict[str, str], timeout: float) -> Reply:
        headers = headers | {"User-Agent": "footfall-ship"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            with self._opener.open(urllib.request.Request(self._base + path, body, headers), timeout=timeout) as reply:
                answer = reply.read(MAX_REPLY_BYTES)
                return Reply(reply.status, reply.headers, answer.replace(self._token.encode() or b"***", b"***"))
        except (OSError, HTTPException, UnicodeError) as error:
            raise connection_failure(self.endpoint, error.reason if isinstance(error, URLError) else error) from None
