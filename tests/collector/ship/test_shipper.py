import subprocess
import sys
from contextlib import contextmanager

import pytest

from footfall_agent.spool.reader import Spool
from tests.clickhouse import free_port
from tests.collector.ship.hosts import KEY, chunks, shop, spooled
from tests.collector.ship.stand_in import StandIn
from tests.serving import serving
from tests.waiting import eventually

OTHER_KEY = "77" * 32
TEXT = {"Content-Type": "text/plain"}


@contextmanager
def running(host, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with host.start(*arguments, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_collector_gets_each_span_once_and_only_with_its_token(project, host):
    project.env |= {"FOOTFALL_KEY": KEY, "FOOTFALL_SEND_TOKEN": "a-token-that-is-long-enough"}
    shop(host, 1500)
    with serving(project) as server:
        host.env["FOOTFALL_SEND_TOKEN"] = "a-token-that-is-quite-wrong"
        refused = host.footfall("ship", "--to", server.url, "--follow", status=2).stderr
        assert "FOOTFALL_SEND_TOKEN" in refused
        assert "quite-wrong" not in refused
        host.env["FOOTFALL_SEND_TOKEN"] = project.env["FOOTFALL_SEND_TOKEN"]
        assert "Shipped 3,000 spans" in host.footfall("ship", "--to", server.url).stdout
        assert "Shipped 0 spans" in host.footfall("ship", "--to", server.url).stdout
    assert chunks(host) == []
    assert project.sql("SELECT source, count(), uniqExact(user) FROM events GROUP BY 1") == [("agent", 3000, 2)]


def test_another_key_keeps_the_spool_until_users_are_left_out(project, host):
    project.env["FOOTFALL_KEY"] = OTHER_KEY
    shop(host, 5)
    with serving(project) as server:
        for options in ([], ["--follow"], ["--protocol", "otlp"]):
            assert "--without-users" in host.footfall("ship", "--to", server.url, *options, status=2).stderr
        assert spooled(host) == 10
        host.footfall("ship", "--to", server.url, "--without-users")
    assert project.sql("SELECT user, count() FROM events GROUP BY 1") == [("", 10)]


def test_spans_of_an_old_key_do_not_hold_up_the_rest(host):
    host.env["FOOTFALL_KEY"] = OTHER_KEY
    shop(host, 1)
    host.env["FOOTFALL_KEY"] = KEY
    shop(host, 5)
    with StandIn() as collector:
        host.footfall("ship", "--to", collector.url, status=2)
    assert (collector.span_count(), spooled(host)) == (10, 2)


@pytest.mark.parametrize(
    ("answer", "status", "hint"),
    [
        ((200, {"Content-Type": "text/html"}, b"<h1>Sign in</h1>"), 2, "check the URL"),
        ((302, {"Location": "/elsewhere"}, b""), 2, "redirects are not followed"),
        ((400, TEXT, b"the chunk is \x1b[31mdamaged"), 1, "the chunk is [31mdamaged"),
        ((500, {}, b""), 1, "HTTP 500"),
        ((None, {}, b""), 1, "closed connection"),
    ],
)
def test_only_an_acknowledgement_removes_a_chunk(host, answer, status, hint):
    shop(host, 2)
    with StandIn(usual=answer) as collector:
        failed = host.footfall("ship", "--to", collector.url, "--retry-for", 0, status=status)
    assert hint in failed.stderr
    assert spooled(host) == 4


def test_it_backs_off_and_waits_as_long_as_it_is_asked(host):
    shop(host, 2)
    with StandIn((503, {}, b""), (429, {"Retry-After": 1}, b"")) as collector:
        host.footfall("ship", "--to", collector.url)
    first, second, third = (post.time for post in collector.posts)
    assert second - first > 0.1
    assert third - second >= 1
    assert (collector.span_count(), spooled(host)) == (4, 0)


def test_it_fails_over_past_collectors_that_are_away_busy_or_of_another_key(host):
    shop(host, 2)
    with StandIn(usual=(503, {}, b"")) as busy, StandIn(key=OTHER_KEY) as other, StandIn() as good:
        host.env["FOOTFALL_SHIP_TO"] = f"http://:secret@127.0.0.1:{free_port()} {busy.url} {other.url} {good.url}"
        said = host.footfall("ship").stderr
    assert (other.posts, good.span_count(), spooled(host)) == ([], 4, 0)
    assert "failed over" in said
    assert "secret" not in said


def test_following_ships_a_live_host_outlasts_an_outage_and_ships_the_rest_when_stopped(host):
    with (
        StandIn() as collector,
        running(host, "run", "--", sys.executable, "main.py", 5, "stay") as application,
        running(host, "ship", "--to", collector.url, "--follow") as shipper,
    ):
        application.stdout.readline()
        eventually(lambda: collector.span_count() == 10)
        assert Spool(host.home).is_claimed()
        assert "another `footfall ship`" in host.footfall("ship", "--to", collector.url, status=1).stderr

        collector.answers += [(401, {}, b""), (503, {}, b"")]
        shop(host, 1)
        eventually(lambda: collector.span_count() == 12)

        shop(host, 2)
        shipper.terminate()
        assert shipper.wait() == 0
        assert (collector.span_count(), spooled(host)) == (16, 0)


def test_a_feature_whose_module_was_never_imported_is_reported_as_measured(host):
    host.write("rare.py", "def export(): pass")
    host.write("pointcuts.toml", '[[pointcut]]\ntarget = ["rare:export", "shop:pay"]')
    shop(host, 1)
    with StandIn() as collector:
        host.footfall("ship", "--to", collector.url)
    assert collector.taken()[0].process.features.keys() == {"rare:export", "shop:pay"}


def test_tls_checks_the_server_and_shows_a_client_certificate(host, certificates):
    shop(host, 2)
    with StandIn(context=certificates.server_context()) as collector:
        assert "certificate verify failed" in host.footfall("ship", "--to", collector.url, status=2).stderr
        host.footfall("ship", "--to", collector.url, *certificates.options)
    assert collector.span_count() == 4


def test_shipping_imports_no_engine(host):
    shop(host, 1)
    host.env["PYTHONPROFILEIMPORTTIME"] = "1"
    with StandIn() as collector:
        imports = host.footfall("ship", "--to", collector.url).stderr
    assert "footfall_collector.ship.shipper" in imports
    assert not [name for name in ("analyzer.store", "chdb", "pyarrow", "clickhouse_connect") if name in imports]


def test_a_local_command_between_two_runs_keeps_no_span_from_the_collector(host):
    with StandIn() as collector:
        for _ in range(2):
            shop(host, 1)
            host.footfall("ship", "--to", collector.url)
        shop(host, 1)
        assert "spool.shipped" in host.footfall("status").stdout
        host.footfall("ship", "--to", collector.url)
        assert collector.span_count() == 6
