"""The routes that take events in."""

import os
import re
from collections.abc import Callable
from functools import partial
from itertools import chain

from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from footfall_agent.browsers import LANGUAGE
from footfall_agent.pseudonyms import fingerprint
from footfall_agent.spool.chunks import MAX_CHUNK_BYTES, Chunk
from footfall_analyzer.config import PRIVACY
from footfall_analyzer.drain import store_chunks
from footfall_analyzer.events.rows import Event
from footfall_analyzer.useragents import describe_user_agent
from footfall_analyzer.workspace import Workspace
from footfall_collector import otlp
from footfall_collector.json_events import Delivery, decode_events
from footfall_collector.once import write_once
from footfall_collector.serve.batching import Batcher
from footfall_collector.serve.bodies import Allowance
from footfall_collector.serve.metrics import Metrics
from footfall_collector.serve.refusals import JSON, PROTOBUF, Refusal, media_type
from footfall_collector.serve.rejections import Rejections
from footfall_collector.serve.settings import Sender
from footfall_collector.serve.spools import decode_chunk

MAX_TRACES_BYTES = 16 << 20
MAX_EVENTS_BYTES = 8 << 20

_FORMS: dict[str, otlp.Form] = {PROTOBUF: "protobuf", JSON: "json"}
_LANGUAGE = re.compile(LANGUAGE)


class Receiver:
    def __init__(self, workspace: Workspace, metrics: Metrics, rejections: Rejections) -> None:
        self._store = workspace.store
        self._key = workspace.store.key
        self._safe = workspace.config.get(PRIVACY).safe
        self._default_customer = os.environ.get("FOOTFALL_CUSTOMER", "")
        self._rejections = rejections

        def batcher[T](source: str, write: Callable[[list[T]], int]) -> Batcher[T]:
            def measured(items: list[T]) -> None:
                with metrics.writes.labels(source).time():
                    metrics.stored.labels(source).inc(write(items))

            return Batcher(measured)

        self._exports = batcher("otlp", self._write_exports)
        self._events = batcher("browser", self._write_events)
        self._chunks: Batcher[Chunk] = batcher("agent", partial(store_chunks, self._store))

    async def key(self, *_: object) -> Response:
        return JSONResponse({"fingerprint": fingerprint(self._key)})

    async def traces(self, request: Request, allowance: Allowance, sender: Sender) -> Response:
        if (form := _FORMS.get(media_type(request))) is None:
            raise Refusal(415, "unknown Content-Type", f"use {PROTOBUF} or {JSON}")
        decoder = partial(otlp.decode_export, form=form, customer=sender.customer)
        export = await allowance.decode(request, MAX_TRACES_BYTES, decoder)
        if export.spans:
            await self._exports.store(export, allowance.held)
        reply = ExportTraceServiceResponse()
        if export.rejected:
            self._rejections.add("otlp", sender.customer, "invalid span", export.rejected)
            reply.partial_success.rejected_spans = export.rejected
            reply.partial_success.error_message = otlp.INVALID_SPAN
        if form == "json":
            return Response(MessageToJson(reply, indent=None), media_type=JSON)
        return Response(reply.SerializeToString(), media_type=PROTOBUF)

    async def events(self, request: Request, allowance: Allowance, sender: Sender) -> Response:
        attributes = dict(describe_user_agent(request.headers.get("user-agent", "")))
        if language := _LANGUAGE.match(request.headers.get("accept-language", "")):
            attributes["language"] = language[0]
        delivery = Delivery(self._key, "browser", sender.customer, self._default_customer, attributes, self._safe)
        events = await allowance.decode(request, MAX_EVENTS_BYTES, partial(decode_events, delivery=delivery))
        # Global Privacy Control holds for any script in the page, not only for ours.
        if events and request.headers.get("sec-gpc") != "1":
            await self._events.store(events, allowance.held)
        return Response(status_code=204)

    async def spool(self, request: Request, allowance: Allowance, sender: Sender) -> Response:
        decoder = partial(decode_chunk, fingerprint=fingerprint(self._key), customer=sender.customer)
        chunk = await allowance.decode(request, MAX_CHUNK_BYTES, decoder)
        await self._chunks.store(chunk, allowance.held)
        return Response(status_code=204)

    def _write_exports(self, exports: list[otlp.Export]) -> int:
        otlp.write_exports(self._store, exports, self._safe, self._default_customer)
        return sum(export.spans for export in exports)

    def _write_events(self, deliveries: list[list[Event]]) -> int:
        events = list(chain.from_iterable(deliveries))
        write_once(self._store, events, self._safe)
        return len(events)
