import gzip
import json
import time
from compression import zstd

import pytest
from google.rpc.status_pb2 import Status
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from footfall_agent import pseudonyms
from tests.collector.serve.samples import FORMS, attributes, export, span

CONFIG = '[privacy]\nsafe = ["device.id"]'


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


@pytest.fixture
def sent(server, stored, form, request):
    """Sends spans under a service of this test's own, and gives the columns of all that it has sent."""

    def send(columns, *spans, resource=()):
        body = export(form, list(spans), {"service.name": request.node.name} | dict(resource))
        reply = server.http("/v1/traces", body, content_type=FORMS[form])
        assert (reply.status, reply.headers["content-type"]) == (200, FORMS[form])
        return stored(columns, f"service = '{request.node.name}'")

    return send


def test_the_official_sdk_delivers_parents_and_error_classes(server, stored, module_project):
    provider = TracerProvider(resource=Resource({"service.name": "sdk", "tenant.id": 42}))
    exporter = OTLPSpanExporter(server.url + "/v1/traces", compression=Compression.Gzip)
    provider.add_span_processor(BatchSpanProcessor(exporter))
    tracer = provider.get_tracer("shop")
    with (
        tracer.start_as_current_span("checkout", attributes={"enduser.id": "annika"}) as parent,
        pytest.raises(KeyError),
        tracer.start_as_current_span("pay"),
    ):
        raise KeyError("annika")
    provider.shutdown()
    trace, root = f"{parent.context.trace_id:032x}", f"{parent.context.span_id:016x}"
    assert stored("name, customer, source, user != '', error, trace_id, parent_id", "service = 'sdk'") == [
        ("checkout", "42", "otlp", 1, "", trace, ""),
        ("pay", "42", "otlp", 0, "KeyError", trace, root),
    ]
    assert not module_project.holds("annika")


def test_a_span_counts_once_in_any_form_and_encoding(server, stored):
    spans = [span("repeated")]
    for form, content_type in FORMS.items():
        for encoding, compress in {"identity": bytes, "gzip": gzip.compress, "zstd": zstd.compress}.items():
            body = compress(export(form, spans))
            assert server.http("/v1/traces", body, content_type=content_type, content_encoding=encoding).status == 200
    assert stored("duration_ms", "name = 'repeated'") == [(1.5,)]


def test_values_of_every_type_become_text(sent):
    values = {"text": "é", "zero": 0, "big": -(2**63), "no": False, "ratio": 0.25, "list": [1, 2], "map": {"a": "b"}}
    resource = {"service.version": "2.1", "host.name": "annikas-laptop"}
    expected = {"text": "é", "zero": "0", "big": str(-(2**63)), "no": "false", "ratio": "0.25", "list": '["1","2"]'}
    assert sent("attributes", span("typed", values), resource=resource) == [(expected | {"service.version": "2.1"},)]


def test_a_span_overrides_its_resource(sent):
    spans = [span("a"), span("b", {"customer.id": "globex"}), span("c", {"user.id": 7}), span("d", {"user.id": "7"})]
    a, b, c, d = sent("name, customer, user", *spans, resource={"tenant.id": "acme", "user.id": "bo"})
    assert [row[1] for row in (a, b, c, d)] == ["acme", "globex", "acme", "acme"]
    assert c[2] == d[2]
    assert len({"", a[2], b[2], c[2]}) == 4


def test_identifying_attributes_are_dropped_or_masked(sent):
    dropped = """user.name user.email user.full_name enduser.id client.address net.peer.ip http.client_ip db.statement
        db.query.text db.query.parameter.0 url.query http.request.header.cookie exception.message session.id
        user_agent.original app.userName api_key message accessToken app.user-id""".split()  # noqa: SIM905
    values = dict.fromkeys(dropped, "secret") | {
        "url.full": "https://bo:secret@shop.example/cart?who=secret#secret",
        "http.target": "/cart?who=secret",
        "note": "bo@example.com from 203.0.113.9, really?",
        "long": "x" * 9000,
    }
    kept = {"http.route": "/cart/{id}", "user.roles": "admin", "toolTip": "1", "device.id": "declared safe"}
    masked = {"url.full": "https://shop.example/cart", "http.target": "/cart", "note": "<email> from <ip>, really?"}
    assert sent("attributes", span("private", values | kept)) == [(kept | masked,)]


def test_a_path_does_not_name_its_user(sent):
    values = {"user.id": "admin", "url.path": "/people/admin", "http.url": "http://a/admin/administer?b"}
    assert sent("attributes", span("own page", values | {"http.route": "/admin"})) == [
        ({"url.path": "/people/:user", "http.url": "http://a/:user/administer", "http.route": "/admin"},)
    ]


def test_a_name_does_not_name_its_user_unless_it_is_a_route(sent):
    spans = (
        span("GET /people/bo?x", {"user.id": "bo"}),
        span("GET /admin", {"user.id": "admin", "http.route": "/admin"}),
    )
    assert sent("name", *spans) == [("GET /admin",), ("GET /people/:user",)]


def test_names_lose_query_strings_and_sql_text(sent):
    names = ["GET /find?q=annika", "SELECT * FROM people WHERE name = 'annika'", "SELECT people", "Ready?", ""]
    assert sent("name", *map(span, names)) == [
        ("(unnamed)",),
        ("GET /find",),
        ("Ready?",),
        ("SELECT",),
        ("SELECT people",),
    ]


def test_the_error_is_a_class_and_never_a_message(sent):
    thrown = [{"name": "exception", "attributes": attributes({"exception.type": "std::bad_alloc"})}]
    assert sent(
        "name, error",
        span("a", {"error.type": "shop.Declined: card of annika"}),
        span("b", status={"code": 2, "message": "annika"}),
        span("c", status={"code": "STATUS_CODE_ERROR"}, events=thrown),
        span("d", status={"code": 1}, events=thrown),
    ) == [("a", "shop.Declined"), ("b", "Error"), ("c", "std::bad_alloc"), ("d", "")]


def test_our_own_pseudonym_is_not_hashed_again(sent, module_project):
    key = pseudonyms.load_key(str(module_project.home))
    person = pseudonyms.person(key, "annika")
    plain = {"footfall.person": f"{person:016x}"}
    veiled = {"user.id": "veil", "footfall.person": f"{person ^ pseudonyms.person(key, 'veil'):016x}"}
    ours = {"footfall.key": pseudonyms.fingerprint(key)}
    sent("name", span("a", {"user.id": "annika"}), span("b", plain), span("c", veiled), resource=ours)
    rows = sent("name, user, attributes", span("d", veiled), resource={"footfall.key": "another"})
    user = rows[0][1]
    assert user
    assert rows == [("a", user, {}), ("b", user, {}), ("c", user, {}), ("d", "", {})]


def test_a_sampled_span_keeps_its_weight(sent):
    spans = [span("sampled", {"footfall.weight": weight}) for weight in (10.0, 4, -1, "nan", "heavy")]
    assert sent("weight", *spans) == [(1,), (1,), (1,), (4,), (10,)]


def test_invalid_spans_are_reported_and_the_others_stored(server, stored, form):
    name = f"partial {form}"
    spans = [span(name, spanId=""), span(name), span(name, startTimeUnixNano="0"), span(name, endTimeUnixNano="0")]
    spans.append(span(name, startTimeUnixNano=str(time.time_ns() * 2)))
    reply = server.http("/v1/traces", export(form, spans), content_type=FORMS[form])
    if form == "json":
        assert json.loads(reply.body)["partialSuccess"]["rejectedSpans"] == "3"
    else:
        assert ExportTraceServiceResponse.FromString(reply.body).partial_success.rejected_spans == 3
    assert stored("duration_ms", f"name = '{name}'") == [(1.5,), (None,)]


def test_json_may_have_plain_numbers_nulls_and_unknown_fields(server, stored):
    values = [{"key": "n", "value": {"intValue": 5}}, {"key": "x", "value": {"doubleValue": "NaN"}}, {"key": "y"}]
    lax = span("lax", startTimeUnixNano=1_700_000_000_000_001_000, attributes=values, events=None, status=None, new=[1])
    reply = server.http("/v1/traces", export("json", [lax]), content_type="application/json; charset=utf-8")
    assert (reply.status, reply.body) == (200, b"{}")
    assert stored("toUnixTimestamp64Micro(time), attributes", "name = 'lax'") == [(1_700_000_000_000_001, {"n": "5"})]


def test_failures_are_answered_as_the_specification_says(server):
    protobuf = {"content_type": FORMS["protobuf"]}
    reply = server.http("/v1/traces", b"\xff\xff", **protobuf)
    assert (reply.status, reply.headers["content-type"]) == (400, FORMS["protobuf"])
    assert "not an ExportTraceServiceRequest" in Status.FromString(reply.body).message
    reply = server.http("/v1/traces", export("json", [span("bad", spanId="not hexadecimal!")]))
    assert reply.status == 400
    assert "$.resourceSpans[0].scopeSpans[0].spans[0]" in json.loads(reply.body)["message"]
    assert server.http("/v1/traces", b"", **protobuf).status == 200
    assert server.http("/v1/traces", b"{}", content_type="text/plain").status == 415
    assert server.http("/v1/traces").status == 405


@settings(max_examples=60)
@given(form=st.sampled_from(list(FORMS)), place=st.integers(0, 999), byte=st.integers(0, 255))
def test_a_damaged_request_is_stored_or_refused_but_never_fails_the_store(server, form, place, byte):
    body = bytearray(export(form, [span("fuzz", {"a": "b", "c": [1.5], "d": True}, status={"code": 2})], {"e": 1}))
    body[place % len(body)] = byte
    assert server.http("/v1/traces", bytes(body), content_type=FORMS[form]).status in (200, 400)
