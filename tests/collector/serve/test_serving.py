import asyncio
import gzip
import json
import socket
import sqlite3
import sys
import threading
from compression import zstd
from contextlib import ExitStack, closing

from footfall_agent import pseudonyms
from footfall_analyzer.store import Store, StoreError
from footfall_collector.serve.batching import Batcher
from footfall_collector.serve.jobs import Job, running
from footfall_collector.serve.metrics import Metrics
from tests.clickhouse import ClickHouse
from tests.collector.serve.samples import chunk, export, span
from tests.serving import serving
from tests.waiting import eventually


def test_a_chunk_sent_twice_counts_once(server, stored, module_project):
    fingerprint = pseudonyms.fingerprint(pseudonyms.load_key(str(module_project.home)))
    assert json.loads(server.http("/v1/key").body) == {"fingerprint": fingerprint}
    body = chunk("shipped", fingerprint=fingerprint)
    assert server.http("/v1/spool", body).status == 204
    assert server.http("/v1/spool", zstd.compress(body), content_encoding="zstd").status == 204
    assert server.http("/v1/spool", chunk("shipped", fingerprint="another")).status == 409
    assert stored("source, customer", "name = 'shipped'") == [("agent", "acme")] * 3


def test_the_local_spool_is_drained_meanwhile(stored, module_project):
    module_project.write("pointcuts.toml", '[[pointcut]]\nname = "local"\ntarget = "app:f"')
    module_project.write("app.py", "def f(): pass")
    module_project.footfall("run", "--", sys.executable, "-c", "import app; app.f(); app.f()")
    eventually(lambda: stored("count()", "name = 'local'") == [(2,)])


def test_bodies_are_limited_after_decompression(server):
    def status(body, encoding="identity"):
        return server.http("/v1/events", body, content_encoding=encoding).status

    event, padding = b'{"name": "padded"}', b" " * (8 << 20)
    assert status(event + padding[len(event) :]) == 204
    assert status(event + padding) == 413
    assert status(gzip.compress(padding, 1) * 100, "gzip") == status(zstd.compress(padding) * 100, "zstd") == 413
    assert status(gzip.compress(event)[:-5], "gzip") == status(event, "zstd") == 400
    assert status(event, "br") == 415


def test_a_full_collector_asks_senders_to_wait(server):
    head = b"POST /v1/spool HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
    body = b"{}" + b" " * (5 << 20)
    with ExitStack() as stalled:
        for _ in range(4):
            sender = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            sender.sendall(head % (32 << 20) + bytes(31 << 20))
        eventually(lambda: b"footfall_held_bytes 1.3" in server.http("/metrics").body)
        reply = server.http("/v1/traces", body)
        assert (reply.status, reply.headers["retry-after"]) == (503, "1")
    eventually(lambda: b"footfall_held_bytes 0.0" in server.http("/metrics").body)
    assert server.http("/v1/traces", body).status == 200


def test_a_head_without_end_is_refused(server):
    with socket.create_connection(("127.0.0.1", server.port)) as sender:
        sender.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nCookie: ".ljust((128 << 10) + 1, b"a"))
        assert sender.recv(12) == b"HTTP/1.1 400"


def test_an_edit_to_the_file_starts_a_schedule(server, module_project):
    with closing(sqlite3.connect(module_project.root / "acme.db")) as database:
        database.execute("CREATE TABLE settings AS SELECT 'bo' AS user, 'on' AS value")
    module_project.write(
        "footfall.toml",
        """
        [[database]]
        name = "saas"
        urls = { acme = "sqlite:///acme.db" }
        query = [{ name = "compact", sql = "SELECT user, value FROM settings" }]

        [[schedule]]
        name = "settings"
        pull = "saas"
        every = "1h"
        """,
    )
    with Store(module_project.home) as store:
        eventually(
            lambda: store.query("SELECT name, customer, value FROM settings").rows == [("compact", "acme", "on")]
        )


def test_a_taken_port_is_reported(server, project):
    failed = project.footfall("serve", "--port", server.port, status=1)
    assert failed.stderr == f"footfall: cannot listen on 127.0.0.1 port {server.port}: Address already in use\n"


def test_rejections_are_counted_and_a_signal_stops_it_cleanly(project):
    project.env["FOOTFALL_CUSTOMER"] = "acme"
    damaged = chunk("damaged")[:-1]
    with serving(project) as server:
        for _ in range(2):
            assert server.http("/v1/events", {"user": "annika"}).status == 400
            assert server.http("/v1/spool", damaged).status == 400
        server.http("/v1/events", {"name": "fine"})
        server.http("/v1/traces", export("json", [span("fine"), span("bad", traceId="")]))
        metrics = server.http("/metrics").body.decode()
        server.process.terminate()
        assert server.process.wait() == 0
        log = server.log.read_text()
    assert 'footfall_requests_total{route="/v1/events",status="400"} 2.0' in metrics
    assert 'footfall_events_stored_total{source="otlp"} 1.0' in metrics
    events = [json.loads(line)["event"] for line in log.splitlines()]
    assert events == ["listening", "refused a request", "refused a request", "stopped"]
    assert "annika" not in log
    assert project.sql("SELECT customer FROM events") == [("acme",)] * 2
    assert project.sql("SELECT source, reason, sum(count) FROM losses FINAL GROUP BY ALL ORDER BY ALL") == [
        ("agent", "damaged chunk", 1),
        ("browser", "malformed body", 2),
        ("otlp", "invalid span", 1),
    ]


def test_senders_are_told_to_retry_while_the_store_is_away(project, tmp_path_factory):
    requests = {
        "/v1/events": {"name": "a", "id": 1},
        "/v1/traces": export("json", [span("a", {"user.id": "bo"})]),
        "/v1/spool": chunk("a", spans=1),
    }
    with ClickHouse(tmp_path_factory.mktemp("clickhouse")) as clickhouse:
        project.env["FOOTFALL_CLICKHOUSE_URL"] = clickhouse.url("footfall")
        with serving(project) as server:
            clickhouse.kill()
            for path, body in requests.items():
                reply = server.http(path, body)
                assert (reply.status, reply.headers["retry-after"]) == (503, "1")
            eventually(lambda: server.http("/healthz").status == 503)
            clickhouse.start()
            assert [server.http(path, body).status for path, body in requests.items()] == [204, 200, 204]
            eventually(lambda: server.http("/healthz").status == 200)
        assert project.sql("SELECT source FROM events ORDER BY 1") == [("agent",), ("browser",), ("otlp",)]


def test_requests_share_a_write_and_a_bad_one_fails_alone():
    written = []

    def write(items):
        if 5 in items:
            raise StoreError("cannot parse")
        written.append(items)

    async def send():
        batcher = Batcher(write)
        return await asyncio.gather(*(batcher.store(item, 1) for item in range(9)), return_exceptions=True)

    assert [outcome and outcome.status for outcome in asyncio.run(send())] == [None] * 5 + [503] + [None] * 3
    assert written == [[0], [1, 2, 3, 4], [6], [7, 8]]


def test_a_job_that_fails_or_hangs_holds_up_no_other():
    released, runs = threading.Event(), []

    def fail():
        runs.append("failing")
        raise RuntimeError("again")

    jobs = [
        Job("hanging", 0, released.wait),
        Job("failing", 0.01, fail),
        Job("sound", 0.01, lambda: runs.append("sound")),
    ]
    with running(jobs, Metrics()):
        eventually(lambda: runs.count("failing") > 2 and runs.count("sound") > 2)
        released.set()
    assert not {job.name for job in jobs} & {thread.name for thread in threading.enumerate()}
