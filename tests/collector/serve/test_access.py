import json
import ssl
import time
import urllib.request

import pytest

from footfall_agent.errors import UsageError
from footfall_analyzer.config import read_config
from footfall_analyzer.store import Store
from footfall_collector.serve.access import Access
from footfall_collector.serve.settings import SERVE, Sender, Serve
from tests.collector.serve.samples import FORMS, chunk, export, span
from tests.project import need
from tests.serving import serving

READ, SEND, ACME, PUBLIC = (f"{name}-0123456789abcdef" for name in ("read", "send", "acme", "public"))
CONFIG = f"""
[serve]
proxy = true
read_token = "{READ}"
origins = ["https://*.Example.com:443/"]
rate = 100
sender = [{{ token = "{SEND}" }}, {{ token = "{ACME}", customer = "acme" }}, {{ token = "{PUBLIC}", public = true }}]
"""
EVENT = {"name": "allowed"}


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def test_sending_and_reading_have_separate_tokens(server):
    def statuses(path, body=None):
        return [server.http(path, body, **bearer(token)).status for token in ("", "wrong", READ, SEND, PUBLIC)]

    assert statuses("/v1/events", EVENT) == [401, 401, 401, 204, 204]
    assert statuses("/v1/traces", {}) == [401, 401, 401, 200, 200]
    assert statuses("/v1/spool", chunk("allowed")) == [401, 401, 401, 204, 403]
    assert statuses("/v1/key") == [401, 401, 401, 200, 403]
    assert statuses("/") == statuses("/metrics") == [401, 401, 200, 401, 401]
    assert statuses("/healthz") == statuses("/footfall.js") == [200] * 5
    assert server.http("/healthz/../metrics").status == server.http("/v1/events/", EVENT, **bearer(SEND)).status == 401


def test_only_a_public_token_may_be_in_the_url(server):
    assert [server.http(f"/v1/events?token={token}", EVENT).status for token in (PUBLIC, SEND)] == [204, 401]


def test_a_tied_token_holds_on_every_route(server, stored, module_project):
    assert server.http("/v1/events", {"name": "tied", "customer": "globex"}, **bearer(ACME)).status == 204
    assert server.http("/v1/spool", chunk("tied", customer="globex"), **bearer(ACME)).status == 204
    for form, content_type in FORMS.items():
        claims = {"customer.id": "globex", "footfall.customer": "globex"}
        body = export(form, [span("tied", claims)], claims)
        assert server.http("/v1/traces", body, content_type=content_type, **bearer(ACME)).status == 200
    assert stored("source, customer", "name = 'tied'") == [
        (source, "acme") for source in ["agent"] * 3 + ["browser"] + ["otlp"] * 2
    ]
    with Store(module_project.home) as store:
        assert store.query("SELECT DISTINCT customer FROM measurements WHERE feature LIKE 'tied%'").rows == [("acme",)]
        assert store.query("SELECT customer FROM losses WHERE origin = 'tied'").rows == [("acme",)]


def test_an_origin_must_be_allowed_and_may_only_send(server):
    origin = "https://app.example.com"
    preflight = server.http("/v1/events", method="OPTIONS", origin=origin, access_control_request_headers="a")
    assert (preflight.status, preflight.headers["access-control-allow-origin"]) == (204, origin)
    assert server.http("/v1/events", EVENT, origin=origin, **bearer(SEND)).status == 204
    reading = server.http("/metrics", origin=origin, **bearer(READ))
    assert (reading.status, reading.headers["access-control-allow-origin"]) == (403, None)
    for other in ("null", "http://app.example.com", "https://app.example.com.evil.test", "https://notexample.com"):
        reply = server.http("/v1/events", EVENT, origin=other, **bearer(SEND))
        assert (reply.status, reply.headers["access-control-allow-origin"]) == (403, None)


def test_signing_in_gives_a_cookie_that_only_reads(server):
    page = server.http('/metrics?a="><b>', accept="text/html")
    assert page.status == 401
    assert b'action="/sign-in?next=%2Fmetrics%3Fa%3D%22%3E%3Cb%3E"' in page.body
    assert server.http("/sign-in", f"token={SEND}".encode()).status == 401
    reply = server.http("/sign-in?next=//elsewhere.test", f"token={READ}".encode())
    assert (reply.status, reply.headers["location"]) == (303, "/")
    cookie, *flags = reply.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(flags)
    assert READ not in cookie
    assert server.http("/metrics", cookie=cookie).status == 200
    assert server.http("/metrics", cookie=cookie.replace("=", "=1")).status == 401
    assert server.http("/v1/events", EVENT, cookie=cookie).status == 401
    expired = Access(Serve(read_token=READ)).session(int(time.time()) - 1)
    assert server.http("/metrics", cookie=f"footfall_session={expired}").status == 401


def test_each_address_has_its_own_rate(server):
    replies = (server.http("/healthz", x_forwarded_for=f"10.0.0.{number % 250}, 203.0.113.9") for number in range(5000))
    refused = next(reply for reply in replies if reply.status != 200)
    assert (refused.status, refused.headers["retry-after"]) == (429, "1")
    assert server.http("/healthz", x_forwarded_for="203.0.113.10").status == 200
    assert "203.0.113" not in server.log.read_text()


def test_other_sites_can_neither_read_nor_write_a_local_server(project):
    link = {"sec_fetch_site": "cross-site", "sec_fetch_mode": "navigate", "sec_fetch_dest": "document"}
    with serving(project) as local:
        rebound = f"elsewhere.test:{local.port}"
        for foreign in (
            {"origin": "https://elsewhere.test"},
            {"origin": "http://127.0.0.1:1"},
            {"sec_fetch_site": "same-site"},
            link | {"sec_fetch_dest": "iframe"},
            {"host": rebound, "origin": f"http://{rebound}", "sec_fetch_site": "same-origin"},
        ):
            assert local.http("/metrics", **foreign).status == local.http("/v1/events", EVENT, **foreign).status == 403
        assert local.http("/", b"", **link).status == 403
        for own in (link, {"origin": local.url}, {"host": "localhost:1"}, {"host": "[::1]"}):
            assert local.http("/metrics", **own).status == 200


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (Serve(host="0.0.0.0"), "token for senders.*token for readers.*TLS"),
        (Serve(host="::", read_token=READ, sender=(Sender(token=SEND),)), "so it needs TLS"),
        (Serve(host="", certificate="a.pem", read_token=READ), "so it needs a token for senders"),
        (Serve(proxy=True, sender=(Sender(token=SEND),)), "behind a proxy, so it needs a token for readers"),
        (Serve(read_token=READ, sender=(Sender(token=READ),)), "two of the tokens are the same"),
        (Serve(sender=(Sender(token="short"),)), "sender #1: a token needs at least 16"),
        (Serve(read_token="${NO_SUCH_TOKEN}"), "NO_SUCH_TOKEN is not set"),
    ],
)
def test_unsafe_settings_are_refused(settings, message):
    with pytest.raises(UsageError, match=message):
        Access(settings)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('origins = ["example.com/app"]', "serve: 'example.com/app' is not an origin"),
        (f'sender = [{{ token = "{SEND}", customer = "" }}]', "serve.sender #1.customer"),
    ],
)
def test_a_mistake_in_the_file_is_named(project, line, message):
    with pytest.raises(UsageError, match=message):
        read_config(project.write("footfall.toml", f"[serve]\n{line}")).get(SERVE)


def test_an_exposed_server_does_not_start(project):
    assert "FOOTFALL_SEND_TOKEN" in project.footfall("serve", "--proxy", "--port", 0, status=2).stderr
    assert not project.home.exists()


def test_tls_with_tokens_from_the_environment(project):
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
    key = ["-newkey", "ed25519", "-nodes", "-keyout", "key.pem"]
    project.call(need("openssl"), "req", "-x509", *key, *subject, "-out", "certificate.pem", check=True)
    assert "own, unencrypted key" in project.footfall("serve", "--certificate", "certificate.pem", status=2).stderr
    project.write("footfall.toml", '[serve]\ncertificate = "certificate.pem"\nprivate_key = "key.pem"')
    project.env |= {"FOOTFALL_SEND_TOKEN": SEND, "FOOTFALL_READ_TOKEN": READ}
    trust = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=project.root / "certificate.pem"))
    client = urllib.request.build_opener(urllib.request.ProxyHandler({}), trust)
    with serving(project) as secure:
        with client.open(urllib.request.Request(secure.url + "/v1/key", headers=bearer(SEND))) as reply:
            assert len(json.load(reply)["fingerprint"]) == 16
        with pytest.raises(urllib.error.HTTPError, match="401") as refused:
            client.open(secure.url + "/v1/key")
        refused.value.close()
