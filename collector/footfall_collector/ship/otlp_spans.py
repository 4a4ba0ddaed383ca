"""Spans from the spool as OpenTelemetry's.

The spool's `person` is the same for one name at every customer, which is more than a backend should learn. So a
backend sees `user.id`, a pseudonym that differs by customer, and `footfall.person`, which is `person` under a pad that
only the key's holders can make from `user.id`. A Footfall collector takes the pad off, wherever the span has been.
"""

import os
from collections.abc import Iterator
from functools import cached_property, lru_cache

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, Status, StatusCode, TraceFlags

from footfall_agent import pseudonyms
from footfall_agent.spool.chunks import Chunk, Span
from footfall_analyzer.spooled_browsers import with_browsers
from footfall_collector.retries import OtherKey

_SCOPE = InstrumentationScope("footfall")
_SAMPLED = TraceFlags(TraceFlags.SAMPLED)
_FAILED, _UNSET = Status(StatusCode.ERROR), Status()


class Converter:
    def __init__(self, home: str) -> None:
        self._home = home
        self._resource = Resource.create()  # From OTEL_RESOURCE_ATTRIBUTES and OTEL_SERVICE_NAME.

    def spans(self, chunk: Chunk) -> Iterator[ReadableSpan]:
        process = chunk.process
        if process.fingerprint and not (self._key and pseudonyms.fingerprint(self._key) == process.fingerprint):
            raise OtherKey(
                "OTLP needs the key that these spans were made with: give `ship` the host's FOOTFALL_KEY."
                " To send them anyway, without their users, add --without-users"
            )
        described = {"service.name": process.service, "footfall.key": process.fingerprint}
        resource = self._resource.merge(Resource({name: value for name, value in described.items() if value}))
        for span in with_browsers(chunk).spans():
            trace_id = span.trace_id or span.span_id
            yield ReadableSpan(
                name=span.name,
                context=SpanContext(trace_id, span.span_id, False, _SAMPLED),
                parent=SpanContext(trace_id, span.parent_id, False, _SAMPLED) if span.parent_id else None,
                resource=resource,
                attributes=self._attributes(span, span.customer or process.customer),
                status=_FAILED if span.error else _UNSET,
                start_time=span.start_ns,
                end_time=span.end_ns,
                instrumentation_scope=_SCOPE,
            )

    @cached_property
    def _key(self) -> bytes:
        """Loading a key that is not there would make one, and that could only be the wrong one."""
        exists = os.environ.get("FOOTFALL_KEY") or os.path.exists(os.path.join(self._home, "key"))
        return pseudonyms.load_key(self._home) if exists else b""

    def _attributes(self, span: Span, customer: str) -> dict[str, str | float]:
        attributes: dict[str, str | float] = {**span.attributes, "footfall.origin": span.origin}
        if customer:
            attributes["customer.id"] = customer
        if span.error:
            attributes["error.type"] = span.error
        if span.weight != 1:
            attributes["footfall.weight"] = span.weight
        for name, person in span.people.items():
            if person:
                attributes[name], attributes[f"footfall.person.{name}"] = _veiled(self._key, person, customer)
        if span.person:
            attributes["user.id"], attributes["footfall.person"] = _veiled(self._key, span.person, customer)
        return attributes


@lru_cache(1 << 16)
def _veiled(key: bytes, person: int, customer: str) -> tuple[str, str]:
    pseudonym = f"{pseudonyms.person(key, f'\0{person}\0{customer}'):016x}"
    return pseudonym, f"{person ^ pseudonyms.person(key, pseudonym):016x}"
