"""Requests as senders make them."""

import base64
import json
import os
import time

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from footfall_agent.spool.chunks import Chunk, Loss, Process
from footfall_agent.spool.layout import END, FIELD, SPAN, SPAN_TAG

FORMS = {"json": "application/json", "protobuf": "application/x-protobuf"}


def attributes(values):
    return [{"key": key, "value": any_value(value)} for key, value in values.items()]


def any_value(value):
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
        case list():
            return {"arrayValue": {"values": list(map(any_value, value))}}
        case dict():
            return {"kvlistValue": {"values": attributes(value)}}
    return {"stringValue": value}


def span(name, values=(), **fields):
    start = time.time_ns()
    ids = {"traceId": os.urandom(16).hex(), "spanId": os.urandom(8).hex()}
    times = {"startTimeUnixNano": str(start), "endTimeUnixNano": str(start + 1_500_000)}
    return {"name": name, "attributes": attributes(dict(values))} | ids | times | fields


def export(form, spans, resource=()):
    if form == "protobuf":
        ids = ("traceId", "spanId", "parentSpanId")
        spans = [
            each | {key: base64.b64encode(bytes.fromhex(each[key])).decode() for key in ids if key in each}
            for each in spans
        ]
    request = {
        "resourceSpans": [{"resource": {"attributes": attributes(dict(resource))}, "scopeSpans": [{"spans": spans}]}]
    }
    if form == "json":
        return json.dumps(request).encode()
    return ParseDict(request, ExportTraceServiceRequest()).SerializeToString()


def chunk(name, spans=3, customer="acme", fingerprint=""):
    now = time.time()
    fields = FIELD.join(text.encode() for text in ("7", customer, "", name, "app.py:1", "1", "page", "2"))
    records = [SPAN.pack(SPAN_TAG, 1.0, 1.5, number + 1, 0, 9) + fields + END for number in range(spans)]
    features = {name: [], f"{name}.limited": [customer, "third"]}
    process = Process("shop", customer, "web1", fingerprint, now - 2, now - 2, now, features=features)
    return bytes(Chunk(process, [Loss("dropped", "spool full", name, 1, now, 4)], b"".join(records)))
