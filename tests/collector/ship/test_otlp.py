import gzip
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as service
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from footfall_agent.pseudonyms import person
from tests.collector.ship.hosts import KEY, machine, shop, spooled
from tests.collector.ship.stand_in import StandIn
from tests.serving import serving

OK = (200, {}, b"")
CALLER = """
    [agent]
    customer = "acme"

    [[pointcut]]
    name = "call"
    target = "shop:handle"
    capture = { caller = "user" }
    pseudonymise = "caller"
"""


def backend(*answers, usual=OK, **options):
    return StandIn(*answers, usual=usual, key=None, **options)


def requests_to(server):
    return [ExportTraceServiceRequest.FromString(post.body) for post in server.posts if post.status == 200]


def spans_in(requests):
    resources = (resource for request in requests for resource in request.resource_spans)
    return [span for resource in resources for scope in resource.scope_spans for span in scope.spans]


def attributes(holder):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in holder.attributes}


def ship(host, url, *options, **expected):
    return host.footfall("ship", "--protocol", "otlp", "--to", url, *options, **expected)


@contextmanager
def grpc_backend(certificates=None):
    class Traces(service.TraceServiceServicer):
        def Export(self, request, context):
            if dict(context.invocation_metadata()).get("x-team") != "blue":
                context.abort(grpc.StatusCode.UNAUTHENTICATED, "who is this?")
            received.append(request)
            return ExportTraceServiceResponse()

    received = []
    server = grpc.server(ThreadPoolExecutor(1))
    service.add_TraceServiceServicer_to_server(Traces(), server)
    if certificates:
        pem = certificates.server.read_bytes()
        credentials = grpc.ssl_server_credentials([(pem, pem)], certificates.ca.read_bytes(), True)
        url = f"https://127.0.0.1:{server.add_secure_port('127.0.0.1:0', credentials)}"
    else:
        url = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    try:
        yield url, received
    finally:
        server.stop(0).wait()


def test_a_backend_gets_spans_with_their_parents_and_errors(host):
    shop(host, 2)
    with backend() as server:
        ship(host, server.url)
    assert {post.path for post in server.posts} == {"/v1/traces"}
    assert attributes(requests_to(server)[0].resource_spans[0].resource)["service.name"] == "shop"
    paid, first, declined, second = spans_in(requests_to(server))
    assert [(span.name, span.status.code) for span in (paid, declined, second)] == [
        ("pay", 0),
        ("pay", 2),
        ("checkout", 0),
    ]
    assert attributes(declined)["error.type"] == "ValueError"
    assert attributes(second).items() >= {"number": "1", "customer.id": "globex"}.items()
    for child, parent in (paid, first), (declined, second):
        assert (child.trace_id, child.parent_span_id, parent.parent_span_id) == (parent.trace_id, parent.span_id, b"")
        assert parent.start_time_unix_nano <= child.start_time_unix_nano <= child.end_time_unix_nano
    assert first.trace_id != second.trace_id
    assert spooled(host) == 0


def test_a_backend_cannot_link_one_name_across_customers(host):
    shop(host, 4)
    host.env["FOOTFALL_SEND_TOKEN"] = "only-for-our-own-collector"
    with backend() as server:
        ship(host, server.url)
    seen = [attributes(span) for span in spans_in(requests_to(server))]
    users = {(each["customer.id"], each["user.id"], each["footfall.person"]) for each in seen}
    assert len(users) == 2
    assert len({value for user in users for value in user}) == 6
    (post,) = server.posts
    assert not any(secret.encode() in post.body for secret in ("annika", KEY, f"{person(KEY.encode(), 'annika'):016x}"))
    assert "Authorization" not in post.headers


def test_a_pseudonym_that_comes_back_through_a_backend_is_the_same_user(project, host, tmp_path_factory):
    project.env["FOOTFALL_KEY"] = KEY
    shop(host, 4)
    twin = machine(tmp_path_factory.mktemp("twin"))
    shutil.copytree(host.home, twin.home)
    with backend() as third_party, serving(project) as collector:
        ship(host, third_party.url)
        for post in third_party.posts * 2:
            assert collector.http("/v1/traces", post.body, content_type="application/x-protobuf").status == 200
        twin.footfall("ship", "--to", collector.url)
    columns = "name, service, customer, user, error, attributes, weight, origin, trace_id, span_id, parent_id"
    query = f"SELECT arraySort(groupArray(source)), any(user) != '' FROM events GROUP BY {columns}"
    assert project.sql(query) == [(["agent", "otlp"], 1)] * 8


def test_the_standard_variables_are_honoured(host, certificates):
    shop(host, 1)
    with backend(context=certificates.server_context()) as server:
        host.env |= {
            "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{server.url}/intake",
            "OTEL_EXPORTER_OTLP_HEADERS": "x-team=blue",
            "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
            "OTEL_EXPORTER_OTLP_CERTIFICATE": str(certificates.ca),
            "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE": str(certificates.cert),
            "OTEL_EXPORTER_OTLP_CLIENT_KEY": str(certificates.key),
            "OTEL_RESOURCE_ATTRIBUTES": "service.version=7",
            "REQUESTS_CA_BUNDLE": str(certificates.cert),
        }
        host.footfall("ship", "--protocol", "otlp")
    (post,) = server.posts
    request = ExportTraceServiceRequest.FromString(gzip.decompress(post.body))
    assert (post.path, post.headers["x-team"], len(spans_in([request]))) == ("/intake", "blue", 2)
    assert attributes(request.resource_spans[0].resource)["service.version"] == "7"


@pytest.mark.parametrize(
    "answer", [(302, {"Location": "/login"}, b""), (200, {"Content-Type": "text/html"}, b"Sign in"), (401, {}, b"")]
)
def test_what_is_no_acknowledgement_keeps_the_spool(host, answer):
    shop(host, 1)
    with backend(usual=answer) as server:
        refused = ship(host, server.url.replace("//", "//me:secret@"), status=2).stderr
    assert f"HTTP {answer[0]}" in refused
    assert "secret" not in refused
    assert spooled(host) == 2


def test_after_a_failure_it_goes_on_from_the_batch_that_failed_and_tells_of_dropped_spans(host):
    shop(host, 2500)
    partial = ExportTraceServiceResponse(partial_success={"rejected_spans": 3, "error_message": "too old"})
    with backend(OK, (500, {}, b""), (200, {}, partial.SerializeToString())) as server:
        said = ship(host, server.url).stderr
    spans = spans_in(requests_to(server))
    assert len(spans) == len({span.span_id for span in spans}) == 5000
    assert "too old" in said


def test_without_the_hosts_key_it_offers_to_leave_users_out(host):
    shop(host, 1)
    del host.env["FOOTFALL_KEY"]
    with backend() as server:
        assert "--without-users" in ship(host, server.url, status=2).stderr
        ship(host, server.url, "--without-users")
    assert ["user.id" in attributes(span) for span in spans_in(requests_to(server))] == [False, False]
    assert not (host.home / "key").exists()


def test_grpc(host):
    shop(host, 3)
    with grpc_backend() as (url, received):
        assert "who is this?" in host.footfall("ship", "--protocol", "otlp-grpc", "--to", url, status=2).stderr
        host.env |= {"OTEL_EXPORTER_OTLP_HEADERS": "x-team=blue", "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}
        ship(host, url)
    assert (len(spans_in(received)), spooled(host)) == (6, 0)


def test_grpc_with_a_client_certificate(host, certificates):
    shop(host, 1)
    host.env["OTEL_EXPORTER_OTLP_HEADERS"] = "x-team=blue"
    with grpc_backend(certificates) as (url, received):
        host.footfall("ship", "--protocol", "otlp-grpc", "--to", url, *certificates.options)
    assert len(spans_in(received)) == 2


def test_a_pseudonymised_attribute_reads_as_the_user_and_is_forgotten_with_them(project, host):
    project.env["FOOTFALL_KEY"] = KEY
    host.write("pointcuts.toml", CALLER)
    shop(host, 1)
    with serving(project) as collector:
        ship(host, collector.url)
        collector.http("/v1/events", {"name": "visit", "user": "annika", "customer": "acme"})
    ((user,),) = project.sql("SELECT user FROM events WHERE name = 'visit'")
    assert project.sql("SELECT attributes FROM events WHERE name = 'call'") == [({"caller": user},)]
    project.footfall("forget", "--user", "annika")
    assert project.sql("SELECT name, attributes FROM events") == [("call", {})]
