"""The ways in which a request is turned down."""

import msgspec
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

JSON = "application/json"
PROTOBUF = "application/x-protobuf"


class Refusal(Exception):
    """`reason` is fixed text, which is logged and counted. `detail` may quote the request: only its sender gets it."""

    def __init__(
        self, status: int, reason: str, detail: str = "", headers: dict[str, str] | None = None, subject: int = 0
    ) -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.status = status
        self.reason = reason
        self.headers = headers or {}
        self.subject = subject
        """Identifies what was refused, where its sender is known to repeat it."""
        if status in (429, 503):
            self.headers["Retry-After"] = "1"

    def as_text(self) -> Response:
        return PlainTextResponse(f"{self}\n", self.status, self.headers)

    def as_status(self, request: Request) -> Response:
        """As OTLP wants it: a Status message in the form of the request."""
        if media_type(request) == JSON:
            return Response(msgspec.json.encode({"message": str(self)}), self.status, self.headers, JSON)
        return Response(Status(message=str(self)).SerializeToString(), self.status, self.headers, PROTOBUF)


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()
