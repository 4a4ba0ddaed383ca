"""Sends spans to any OTLP backend. OpenTelemetry's exporters do the sending, and read OTEL_EXPORTER_OTLP_*."""

import logging
import os
import ssl
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import batched, chain, islice
from pathlib import Path

import requests
import structlog
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult
from opentelemetry.util.re import parse_env_headers
from requests.utils import get_environ_proxies

from footfall_agent.errors import UsageError
from footfall_agent.spool.chunks import Chunk
from footfall_collector.endpoints import Endpoint, Tls, parse_endpoint
from footfall_collector.retries import DeliveryError, Refused, Rejected, connection_failure
from footfall_collector.ship.collector import CONTACT_TIMEOUT, Reply
from footfall_collector.ship.otlp_spans import Converter

TRACES = "/v1/traces"
MAX_BATCH_SPANS = 2048
MAX_BATCH_BYTES = 1 << 20  # Of the spool's records. They grow in OTLP, and gRPC servers take 4 MiB by default.
CREDENTIALS = "OTEL_EXPORTER_OTLP_HEADERS"

_TLS_SETTINGS = ("CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY")

log = structlog.get_logger()


def backends(urls: Sequence[str], protocol: str, tls: Tls, home: str) -> Iterator[Backend]:
    transport = "grpc" if protocol == "otlp-grpc" else _setting("PROTOCOL") or "http/protobuf"
    if transport not in ("grpc", "http/protobuf"):
        raise UsageError(f"OTEL_EXPORTER_OTLP_PROTOCOL is {transport!r}; choose grpc or http/protobuf")
    place, is_whole = "--to", False
    if not urls:
        place, is_whole = "OTEL_EXPORTER_OTLP_ENDPOINT", bool(os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"))
        if not (url := _setting("ENDPOINT")):
            raise UsageError(f"say where to ship: give --to URL, or set {place}")
        if transport == "grpc" and "://" not in url:
            url = f"http://{url}" if _setting("INSECURE").lower() == "true" else f"https://{url}"
        urls = [url]
    standard = [Path(file) if (file := _setting(name)) else None for name in _TLS_SETTINGS]
    secure = Tls(tls.ca_file or standard[0], tls.cert_file or standard[1], tls.key_file or standard[2])
    for url in urls:
        endpoint = parse_endpoint(url, ["http", "https"], secure if url.startswith("https") else tls, place)
        yield Grpc(endpoint, Converter(home)) if transport == "grpc" else Http(endpoint, Converter(home), is_whole)


def _setting(name: str) -> str:
    found = os.environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")
    return found.strip()


class _LastComplaint(logging.Handler):
    """An exporter says only that it failed, and logs why. Its warnings also quote headers that it cannot parse."""

    text = ""

    def emit(self, record: logging.LogRecord) -> None:
        if "max retries" not in record.msg or not self.text:
            self.text = record.getMessage()


_complaint = _LastComplaint()
logging.getLogger("opentelemetry").addHandler(_complaint)
logging.getLogger("opentelemetry").propagate = False


class Backend:
    at_once = 1
    _exporter: SpanExporter

    def __init__(self, endpoint: Endpoint, converter: Converter) -> None:
        self.endpoint = endpoint
        self._converter = converter
        self._cut_short: dict[int, int] = {}
        """For a chunk that failed part way, by its first span's id, how many spans the backend has taken."""

    def fingerprint(self) -> str | None:
        return None

    def send(self, chunk: Chunk) -> None:
        spans = self._converter.spans(chunk)
        if (first := next(spans, None)) and first.context:
            name = first.context.span_id
            size = max(1, min(MAX_BATCH_SPANS, MAX_BATCH_BYTES * chunk.span_count // len(chunk.records)))
            # Most backends store a span as often as they are sent it.
            rest = islice(chain([first], spans), self._cut_short.setdefault(name, 0), None)
            for batch in batched(rest, size, strict=False):
                self._export(batch)
                self._cut_short[name] += len(batch)
            del self._cut_short[name]
        for loss in chunk.losses:
            log.warning("OTLP cannot carry this loss", kind=loss.kind, reason=loss.reason, count=loss.count)

    def _export(self, batch: Sequence[ReadableSpan]) -> None:
        _complaint.text = ""
        if self._exporter.export(batch) is not SpanExportResult.SUCCESS:
            raise self._failure(_complaint.text or "the export failed")

    def _failure(self, complaint: str) -> DeliveryError:
        return connection_failure(self.endpoint, complaint)

    def close(self) -> None:
        self._exporter.shutdown()


class Http(Backend):
    def __init__(self, endpoint: Endpoint, converter: Converter, is_whole: bool) -> None:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        super().__init__(endpoint, converter)
        path = endpoint.url.path if is_whole else endpoint.url.path.rstrip("/").removesuffix(TRACES) + TRACES
        self._url = endpoint.url._replace(path=path)
        self._asked = not path.endswith(TRACES)
        self._fingerprint: str | None = None
        self._reply: Reply | None = None
        self._session = requests.Session()
        # Left to read the environment, requests would prefer REQUESTS_CA_BUNDLE and .netrc to what was asked for.
        self._session.trust_env = False
        self._session.proxies = {} if endpoint.is_loopback else get_environ_proxies(self._url.geturl())
        self._session.hooks["response"].append(self._keep)
        tls = endpoint.tls
        ca, cert, key = (str(file) if file else None for file in (tls.ca_file, tls.cert_file, tls.key_file))
        ca = ca or ssl.get_default_verify_paths().cafile
        self._exporter = OTLPSpanExporter(self._url.geturl(), ca, key, cert, session=self._session)

    def fingerprint(self) -> str | None:
        """Asked once, in case the backend is a Footfall collector."""
        if not self._asked:
            url = self._url._replace(path=self._url.path.removesuffix(TRACES) + "/v1/key").geturl()
            headers = parse_env_headers(_setting("HEADERS"), liberal=True)
            try:
                self._session.get(url, headers=headers, timeout=CONTACT_TIMEOUT, allow_redirects=False)
            except requests.exceptions.InvalidHeader, UnicodeError:
                raise UsageError(f"{CREDENTIALS} holds a character that a header cannot") from None
            except requests.RequestException as error:
                raise connection_failure(self.endpoint, _root_cause(error)) from None
            assert self._reply
            if self._reply.status in (429, 502, 503, 504):
                raise self._reply.failure(self.endpoint, CREDENTIALS)
            self._asked, self._fingerprint = True, self._reply.fingerprint
        return self._fingerprint

    def _keep(self, response: requests.Response, **_: object) -> None:
        self._reply = Reply(response.status_code, response.headers, response.content)

    def _export(self, batch: Sequence[ReadableSpan]) -> None:
        self._reply = None
        super()._export(batch)
        assert self._reply
        # The exporter takes a redirect or a login page for success, and does not read the answer.
        is_page = self._reply.body and self._reply.headers.get("Content-Type", "").startswith("text/html")
        if self._reply.status >= 300 or is_page:
            raise self._reply.failure(self.endpoint, CREDENTIALS)
        with suppress(DecodeError):
            partial = ExportTraceServiceResponse.FromString(self._reply.body).partial_success
            if partial.rejected_spans:  # The specification forbids sending them again.
                reason = self.endpoint.explain(partial.error_message)
                log.error("the backend dropped spans", count=partial.rejected_spans, reason=reason)

    def _failure(self, complaint: str) -> DeliveryError:
        return self._reply.failure(self.endpoint, CREDENTIALS) if self._reply else super()._failure(complaint)


class Grpc(Backend):
    def __init__(self, endpoint: Endpoint, converter: Converter) -> None:
        os.environ.setdefault("GRPC_VERBOSITY", "NONE")
        import grpc
        from opentelemetry.exporter.otlp.proto.grpc.exporter import InvalidCompressionValueException
        from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter

        super().__init__(endpoint, converter)
        if endpoint.user or endpoint.password:
            raise UsageError(f"{endpoint}: gRPC takes credentials from {CREDENTIALS}, and not from the URL")
        tls = endpoint.tls
        files = (
            file.read_bytes() if file else None for file in (tls.ca_file, tls.key_file or tls.cert_file, tls.cert_file)
        )
        credentials = grpc.ssl_channel_credentials(*files) if tls else None
        try:
            self._exporter = OTLPSpanExporter(endpoint.hosts, not endpoint.is_secure, credentials)
        except InvalidCompressionValueException as error:
            raise UsageError(f"{error}; gRPC takes gzip") from None

    def _failure(self, complaint: str) -> DeliveryError:
        if any(code in complaint for code in ("UNAUTHENTICATED", "PERMISSION_DENIED", "UNIMPLEMENTED")):
            return Refused(self.endpoint.explain(f"{complaint} (check the URL and {CREDENTIALS})"))
        if "INVALID_ARGUMENT" in complaint:
            return Rejected(self.endpoint.explain(complaint))
        return super()._failure(complaint)


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(cause) if (cause := error.__cause__ or error.__context__) else error
