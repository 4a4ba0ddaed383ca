"""Spans in OpenTelemetry's protocol. Python checks a request span by span, and the engine reads the attributes."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any, Literal

import msgspec
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from footfall_agent.masks import SAFE_ATTRIBUTES
from footfall_agent.pseudonyms import fingerprint
from footfall_analyzer.events.privacy import keyed_hash, pseudonym
from footfall_analyzer.events.writer import Batch, write
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store
from footfall_collector import intake
from footfall_collector.otlp import json_form

type Form = Literal["protobuf", "json"]

MAX_AHEAD_SECONDS = 366 * 86_400
MAX_SPANS = 250_000
MAX_SPAN_ATTRIBUTES = 1024
INVALID_SPAN = (
    "a span needs a trace id, a span id and a start between the year 2000 and a year from now,"
    f" and may have at most {MAX_SPAN_ATTRIBUTES} attributes"
)

_TIED_CUSTOMER = "footfall.customer"
_COLUMNS = (
    *("name", "time", "id", "source", "service", "customer", "user", "person", "duration_ms", "error", "attributes"),
    *("weight", "origin", "trace_id", "span_id", "parent_id"),
)
# The attributes that become columns, or only tell how to fill them.
_CONSUMED = r"^(?:footfall\..*|(?:customer|tenant|user|enduser)\.id|error\.type)$"
_NAME_TAIL = r"(?s)(/[^ ?]*)\?.*|^((?i:SELECT|INSERT|UPDATE|DELETE|WITH|CALL|MERGE))\s.*['=(].*"

# The engine reads a number or a boolean as its text.
_SCALAR = ", ".join(f"{kind}Value Nullable(String)" for kind in ("string", "int", "bool", "double"))
_STRUCTURE = f"""resourceSpans Array(Tuple(
    resource Tuple(attributes Array(Tuple(key String, value Tuple({_SCALAR})))),
    scopeSpans Array(Tuple(spans Array(Tuple(
        traceId String, spanId String, parentSpanId String, name String,
        startTimeUnixNano UInt64, endTimeUnixNano UInt64, status Tuple(code Int32),
        events Array(Tuple(attributes Array(Tuple(key String, value Tuple(stringValue String))))),
        attributes Array(Tuple(key String, value Tuple({_SCALAR}, arrayValue Tuple(values Array(Tuple({_SCALAR}))))))
    ))))
))"""


@dataclass(frozen=True, slots=True)
class Export:
    """A request that the engine is sure to read: written anew, without unknown fields and invalid spans."""

    form: Form
    data: bytes
    spans: int
    rejected: int


def decode_export(body: bytes, form: Form, customer: str = "") -> Export:
    """Check a request. A `customer` overrides whatever its spans say."""
    if form == "json":
        document = json_form.decode(body)
        resources = document.resource_spans or []
        counts = _keep_valid(resources, digits_per_byte=2)
        for resource in resources if customer else ():
            resource.add_attribute(_TIED_CUSTOMER, customer)
        return Export(form, msgspec.json.encode(document) + b"\n", *counts)
    try:
        message = ExportTraceServiceRequest.FromString(body)
    except DecodeError:
        raise intake.Malformed("the body is not an ExportTraceServiceRequest in protobuf") from None
    message.DiscardUnknownFields()
    counts = _keep_valid(message.resource_spans, digits_per_byte=1)
    for resource_spans in message.resource_spans if customer else ():
        resource_spans.resource.attributes.add(key=_TIED_CUSTOMER).value.string_value = customer
    return Export(form, message.SerializeToString(), *counts)


def _keep_valid(resource_spans: Sequence[Any], digits_per_byte: int) -> tuple[int, int]:
    """Remove the invalid spans of either form. Returns how many were kept, and how many removed."""
    earliest, latest = intake.EARLIEST_SECOND * 10**9, time.time_ns() + MAX_AHEAD_SECONDS * 10**9
    trace_id, span_id = 16 * digits_per_byte, 8 * digits_per_byte
    kept = removed = 0
    for resource in resource_spans:
        for scope in resource.scope_spans or ():
            spans = scope.spans or []
            if kept + removed + len(spans) > MAX_SPANS:
                raise intake.Malformed(f"a request may have at most {MAX_SPANS:,} spans")
            valid = [
                span
                for span in spans
                if len(span.trace_id) == trace_id
                and len(span.span_id) == span_id
                and earliest <= span.start_time_unix_nano <= latest
                and len(span.attributes) <= MAX_SPAN_ATTRIBUTES
            ]
            kept += len(valid)
            if len(valid) < len(spans):
                removed += len(spans) - len(valid)
                del spans[:]
                spans.extend(valid)
    return kept, removed


def write_exports(store: Store, exports: Sequence[Export], safe: Collection[str] = (), customer: str = "") -> None:
    """Store the spans, durably. Those that name no customer get `customer`."""
    parameters = {
        "schema": f"{Path(__file__).with_name('traces.proto')}:Export",
        "structure": _STRUCTURE,
        "fingerprint": fingerprint(store.key),
        "default_customer": customer,
        "safe_names": sorted(SAFE_ATTRIBUTES.union(safe)),
        "columns": _CONSUMED,
        "name_tail": _NAME_TAIL,
        "identifying": intake.IDENTIFYING,
        "url": intake.URL,
        "url_kept": intake.URL_KEPT,
        "max_name": intake.MAX_NAME,
        "max_value": intake.MAX_VALUE,
    }
    for form, format, id_bytes in (("protobuf", "ProtobufSingle", ""), ("json", "JSONEachRow", "unhex")):
        # Protobuf messages that follow each other are one message, with their lists joined.
        if data := b"".join(export.data for export in exports if export.form == form and export.spans):
            select = Template(sql_beside(__file__, "spans")).substitute(
                id_bytes=id_bytes,
                person=_unveiled("own['footfall.person']", "own['user.id']"),
                attributes=_attributes(data),
            )
            write(store, Batch(select, _COLUMNS, parameters | {"format": format}, data), safe)


def _unveiled(veiled: str, pad: str) -> str:
    """SQL for the person that `ship` veiled with the hash of a text."""
    return f"bitXor(reinterpretAsUInt64(reverse(unhex({veiled}))), if({pad} = '', 0, {keyed_hash(pad)}))"


def _attributes(data: bytes) -> str:
    """SQL for a span's attributes, with pseudonymised ones as the drain stores them. Few batches have any."""
    if b"footfall.person." not in data:
        return "own"
    veiled = "own['footfall.person.' || key]"
    restored = f"if(ours AND {veiled} != '', {pseudonym(_unveiled(veiled, 'shown'))}, shown)"
    return f"mapApply((key, shown) -> (key, {restored}), own)"
