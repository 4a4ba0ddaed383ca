"""From the spool to the store."""

import json
import struct
import subprocess
import sys
import time
import zlib
from dataclasses import replace

import pytest

from footfall_agent.errors import FootfallError
from footfall_agent.spool.chunks import Chunk
from footfall_agent.spool.layout import END
from footfall_agent.spool.reader import Pending, Spool
from footfall_analyzer.drain import drain, store_chunks
from tests.agent.hosting import Host

POINTCUTS = """
    [agent]
    service = "shop"
    customer = "acme"
    [[context]]
    target = "app:outer"
    user = "user"
    [[pointcut]]
    target = ["app:*", "never_imported:*", "no_such_module:*"]
    exclude = "app:inner"
    [[pointcut]]
    name = "inner"
    target = "app:inner"
    capture = { caller = "user", word = "'héllo'", empty = "''", broken = "user.missing" }
    pseudonymise = "caller"
"""
APP = """
    import time
    def outer(user):
        try: inner(user)
        except KeyError: time.sleep(0.02)
    def inner(user): raise KeyError
    def idle(): pass
"""


@pytest.fixture
def host(project):
    return Host(project)


def rows(store, sql):
    return store.query(sql).rows


def test_a_span_arrives_with_all_its_columns(host, any_store):
    before = time.time()
    host.run(POINTCUTS, APP, "app.outer('annika')")
    assert drain(any_store) == 2
    outer, inner = any_store.query("SELECT * FROM events ORDER BY time").records()
    assert (outer["name"], outer["service"], outer["customer"], outer["source"]) == (
        "app:outer",
        "shop",
        "acme",
        "agent",
    )
    assert (outer["error"], inner["error"], outer["origin"]) == ("", "KeyError", "app:3")
    assert before < outer["time"].timestamp() < time.time()
    assert outer["duration_ms"] >= 20
    assert (inner["parent_id"], inner["trace_id"], outer["parent_id"]) == (outer["span_id"], outer["trace_id"], "")
    assert inner["attributes"] == {"caller": inner["user"], "word": "héllo", "empty": ""}
    assert rows(any_store, "SELECT DISTINCT person FROM event_rows") == [(host.person("annika"),)]
    assert host.spool.size() == 0


def test_what_was_armed_is_measured_even_if_it_was_never_imported(host, store):
    host.project.write("never_imported.py", "def export(): pass")
    host.run(POINTCUTS, APP, "import time; time.sleep(0.05)")
    drain(store)
    measured = rows(store, "SELECT feature, customer, dateDiff('ms', since, until) >= 50 FROM measurements FINAL")
    assert sorted(measured) == [
        (name, "acme", 1) for name in ("app:idle", "app:outer", "inner", "never_imported:export")
    ]


def test_a_pointcut_for_other_customers_is_not_measured_here(host, store):
    pointcuts = '[agent]\ncustomer = "acme"\n[[pointcut]]\ntarget = "app:idle"\ncustomers = "zeta"\n'
    host.run(pointcuts + '[[pointcut]]\ntarget = "app:inner"\ncustomers = ["acme", "zeta"]', APP, "")
    drain(store)
    assert rows(store, "SELECT feature, customer FROM measurements FINAL") == [("app:inner", "acme")]


def test_a_drain_that_is_cut_short_and_repeated_counts_nothing_twice(host, store, monkeypatch):
    host.prepare(POINTCUTS, APP, "while input(): app.outer('bo'); print(flush=True)")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with host.project.start("run", "--", sys.executable, "main.py", **pipes) as process:
        for acknowledges in (False, False, True, False, True):
            print("go", file=process.stdin, flush=True)
            process.stdout.readline()
            with monkeypatch.context() as patch:
                if not acknowledges:
                    patch.setattr(Pending, "acknowledge", lambda _: None)
                drain(store)
        process.communicate("\n")
    assert drain(store) == 0
    assert rows(store, "SELECT count() FROM events") == [(10,)]
    assert rows(store, "SELECT kind, reason, origin, sum(count) FROM losses FINAL GROUP BY ALL") == [
        ("incomplete", "capture.broken raised AttributeError", "inner", 5)
    ]


def test_a_claimed_spool_is_left_to_ship(host, store):
    host.run(POINTCUTS, APP, "app.idle()")
    with Spool(store.home).claim():
        assert drain(store) == 0
    assert drain(store) == 1


def test_received_chunks_count_once_and_a_damaged_record_costs_only_itself(host, store):
    host.run(POINTCUTS, APP, "for _ in range(3): app.idle()")
    (chunk,) = host.chunks()
    not_a_time = b"S" + struct.pack("<ddQQQ", float("nan"), 1e300, 1, 0, 1) + b"0\xff\xff\xffname\xff\xff1.0"
    junk = END.join([b"S", b"S" + b"\xff" * 98, not_a_time, b""])
    wire = bytes(replace(chunk, records=junk + chunk.records))
    store_chunks(store, [Chunk.parse(wire), Chunk.parse(wire)])
    assert rows(store, "SELECT name, count() FROM events GROUP BY name") == [("app:idle", 3)]


@pytest.mark.parametrize(
    "process",
    [[], {"clock": "now"}, {"since": 1e300}, {"service": 1}, {"service": "\ud800"}, {"features": {"a": 1}}, {"new": 1}],
)
def test_a_chunk_with_a_header_that_no_agent_wrote_is_refused(process):
    header = json.dumps({"process": process, "losses": []}).encode()
    with pytest.raises(FootfallError, match="damaged"):
        Chunk.parse(struct.pack("<14sHII", b"footfall chunk", 1, zlib.crc32(header), len(header)) + header)
