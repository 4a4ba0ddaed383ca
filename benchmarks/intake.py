"""How fast `footfall serve` takes OTLP, shipped spools and browser events, and whether its memory stays flat.

The peer decodes the same OTLP requests with protobuf and inserts rows into the same table with clickhouse-connect. It
has no HTTP to speak, and masks nothing.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import batched
from pathlib import Path

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.intake_load import request, send_all
from footfall_agent.pseudonyms import person
from footfall_analyzer.store import Store
from tests.project import Project
from tests.serving import Server, serving

SPANS_PER_REQUEST = 512  # As the SDKs send them.
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
FIELDS = {str: "string_value", int: "int_value", bool: "bool_value", float: "double_value"}

chance = random.Random(1)


def report(what: str, count: int, unit: str, seconds: float, note: str = "") -> None:
    print(f"| {what} | {count:,} {unit} | {count / seconds:,.0f} | {note} |", flush=True)


def spans() -> Iterator[tuple[str, int, dict[str, str | float]]]:
    for _ in range(SPANS_PER_REQUEST):
        route, user = f"/section{chance.randrange(40)}", chance.randrange(20_000)
        attributes: dict[str, str | float] = {
            "user.id": f"user{user}",
            "customer.id": f"customer{user % 100}",
            "http.request.method": "GET",
            "http.route": route + "/{id}",
            "http.response.status_code": 200,
            "url.full": f"https://shop.example{route}/{chance.randrange(10**6)}?page=2",
            "client.address": f"203.0.113.{user % 250}",
            "network.protocol.version": "1.1",
            "cache.hit": chance.random() < 0.5,
            "cart.total": chance.randrange(50_000) / 100,
        }
        yield f"GET {route}", time.time_ns(), attributes


def as_protobuf() -> bytes:
    export = ExportTraceServiceRequest()
    resource = export.resource_spans.add()
    resource.resource.attributes.add(key="service.name").value.string_value = "shop"
    listed = resource.scope_spans.add().spans
    for name, start, attributes in spans():
        span = listed.add(name=name, trace_id=chance.randbytes(16), span_id=chance.randbytes(8))
        span.start_time_unix_nano, span.end_time_unix_nano = start, start + chance.randrange(10**8)
        for key, value in attributes.items():
            setattr(span.attributes.add(key=key).value, FIELDS[type(value)], value)
    return export.SerializeToString()


def as_json() -> bytes:
    listed = [
        {
            "name": name,
            "traceId": chance.randbytes(16).hex(),
            "spanId": chance.randbytes(8).hex(),
            "startTimeUnixNano": str(start),
            "endTimeUnixNano": str(start + chance.randrange(10**8)),
            "attributes": [
                {"key": key, "value": {FIELDS[type(value)].replace("_v", "V"): value}}
                for key, value in attributes.items()
            ],
        }
        for name, start, attributes in spans()
    ]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": listed}]}]}, separators=(",", ":")).encode()


def peer(project: Project, bodies: list[bytes], requests_per_insert: int) -> float:
    def rows(body: bytes) -> Iterator[tuple[object, ...]]:
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            service = resource.resource.attributes[0].value.string_value
            for span in (span for scope in resource.scope_spans for span in scope.spans):
                values = {
                    each.key: str(getattr(each.value, each.value.WhichOneof("value"))) for each in span.attributes
                }
                who = values.pop("customer.id"), person(store.key, values.pop("user.id"))
                start, span_id = span.start_time_unix_nano, int.from_bytes(span.span_id)
                when = start // 1000, (span.end_time_unix_nano - start) / 1e6
                yield span.name, service, *who, *when, span_id, span_id, int.from_bytes(span.trace_id), values

    columns = [
        "name",
        "service",
        "customer",
        "person",
        "time",
        "duration_ms",
        "id",
        "span_id",
        "trace_id",
        "attributes",
    ]
    with Store(project.home) as store:
        started = time.perf_counter()
        for some in batched(bodies, requests_per_insert, strict=False):
            store.insert("event_rows", columns, [row for body in some for row in rows(body)])
        return time.perf_counter() - started


@contextmanager
def collecting(project: Project, expected: int) -> Iterator[Server]:
    with serving(project) as server:
        yield server
        if (stored := project.sql("SELECT count() FROM events")) != [(expected,)]:
            sys.exit(f"{expected} events were sent, and {stored} are stored")


def send_watching_memory(server: Server, requests: list[bytes], connections: int) -> tuple[float, str]:
    sizes = []

    def watched() -> Iterator[bytes]:
        for quarter in batched(requests, -(-len(requests) // 4), strict=False):
            yield from quarter
            metric = re.search(rb"\nprocess_resident_memory_bytes (\S+)", server.http("/metrics").body)
            sizes.append(f"{float(metric[1]) / 2**20:.0f}" if metric else "?")

    return send_all(server.port, watched(), connections), f"{', '.join(sizes)} MiB after each quarter"


def otlp(new_project: Callable[[], Project], scale: float) -> None:
    bodies = [as_protobuf() for _ in range(round(2000 * scale))]
    for per_insert, how in ((1, "an insert a request"), (64, "an insert per 64 requests")):
        some = bodies[: len(bodies) // 4]
        report(f"Peer, {how}", len(some) * SPANS_PER_REQUEST, "spans", peer(new_project(), some, per_insert))
    for form, sent, senders in (
        ("x-protobuf", bodies, 64),
        ("x-protobuf", bodies[: len(bodies) // 10], 1),
        ("json", [as_json() for _ in range(len(bodies) // 4)], 64),
    ):
        what, count = f"OTLP as {form.removeprefix('x-')}, {senders} in flight", len(sent) * SPANS_PER_REQUEST
        with collecting(new_project(), count) as server:
            requests = [request("/v1/traces", body, f"application/{form}") for body in sent]
            report(what, count, "spans", *send_watching_memory(server, requests, senders))


def spool(new_project: Callable[[], Project], scale: float) -> None:
    count, collector, machine = round(2_000_000 * scale), new_project(), new_project()
    collector.env["FOOTFALL_KEY"] = machine.env["FOOTFALL_KEY"] = "k" * 32
    machine.write("app.py", "def search(user, page): pass\ndef handle(user, page): search(user, page)")
    machine.write(
        "pointcuts.toml",
        """
        [[context]]
        target = "app:handle"
        user = "user"
        [[pointcut]]
        target = "app:search"
        capture = { page = "page" }
        """,
    )
    host = f"import app\nfor n in range({count}): app.handle(f'user{{n % 5000}}', n % 7)"
    machine.footfall("run", "--", sys.executable, "-c", host)
    with collecting(collector, count) as server:
        started = time.perf_counter()
        machine.footfall("ship", "--to", server.url)
        report("`footfall ship`, start to end", count, "spans", time.perf_counter() - started)


def browser(new_project: Callable[[], Project], scale: float) -> None:
    def event(number: int) -> bytes:
        now, user = datetime.now(UTC).isoformat(), chance.randrange(20_000)
        properties = {"page": f"/section{number % 40}", "window": "1280x720", "screen": "1920x1080"}
        who = {"customer": f"customer{user % 100}", "visitor": f"visitor{user}"}
        return json.dumps(
            {"name": "page.view", "id": number, "time": now, "sent": now, "properties": properties} | who
        ).encode()

    headers = f"User-Agent: {FIREFOX}", "Accept-Language: nl-NL,nl;q=0.9"
    requests = [request("/v1/events", event(n), "text/plain", *headers) for n in range(round(100_000 * scale))]
    with collecting(new_project(), len(requests)) as server:
        report("Single events, 500 browsers", len(requests), "requests", *send_watching_memory(server, requests, 500))


def main() -> None:
    parts = {part.__name__: part for part in (otlp, spool, browser)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    print("| Intake | Sent | Per second | Memory |\n|---|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in [options.only] if options.only else parts:
            parts[name](lambda: Project(Path(tempfile.mkdtemp(dir=folder))), options.scale)


if __name__ == "__main__":
    main()
