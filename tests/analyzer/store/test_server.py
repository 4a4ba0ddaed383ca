import pytest

from footfall_agent.errors import UsageError
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.store import Store, StoreError, StoreUnavailable, copying
from footfall_analyzer.store.merging import merge_months
from footfall_analyzer.store.server import Address
from tests.clickhouse import ClickHouse, free_port

MONTH = 31 * 86_400 * 10**6
EVENTS = [Event(f"e{n % 3}", n % 4 * MONTH + n, n, "otlp", customer=f"c{n % 2}", user=f"u{n % 40}") for n in range(400)]
ALL = "SELECT * FROM events ORDER BY time"


def test_a_user_s_events_stay_on_one_of_two_shards(project, cluster_url):
    with Store(project.home, cluster_url.format(database="spread")) as store:
        write_events(store, EVENTS)
        first, second = (set(shard.query("SELECT DISTINCT user FROM events").rows) for shard in store.shards)
        assert first
        assert second
        assert (len(first | second), first & second) == (40, set())
        assert store.query("SELECT count() FROM events WHERE user IN (SELECT user FROM events)").rows == [(400,)]


def test_a_cluster_must_be_listed_whole(project, cluster_url):
    url = cluster_url.format(database="half").replace(",127.0.0.1:", ",127.0.0.1:1,127.0.0.1:")
    with pytest.raises(UsageError, match="has 2 servers"):
        Store(project.home, url)


def test_merging_leaves_one_part_a_month_and_the_same_events(any_store):
    for batch in (EVENTS[:300], EVENTS[100:]):
        write_events(any_store, batch)
    before = any_store.query(ALL)
    merge_months(any_store, everything=True)
    parts = "SELECT count() FROM system.parts WHERE database = currentDatabase() AND table = 'event_rows' AND active"
    assert all(shard.query(parts).rows[0][0] <= 4 for shard in any_store.shards)
    assert any_store.query(ALL) == before


def test_an_embedded_store_moves_to_a_cluster(store, project, cluster_url, monkeypatch):
    write_events(store, EVENTS)
    url = cluster_url.format(database="moved")
    monkeypatch.setattr(copying, "SLICE_ROWS", 30)
    with Store(project.home, url) as target:
        copying.copy_store(store, target)
        assert target.query(ALL) == store.query(ALL)
    project.env["FOOTFALL_CLICKHOUSE_URL"] = url
    assert "400 events" in project.footfall("store", "copy").stdout


def test_the_analyst_role_reads_and_cannot_write(project, tmp_path):
    server = ClickHouse(tmp_path / "server")
    project.env["FOOTFALL_CLICKHOUSE_URL"] = server.url()
    role, *grants = project.footfall("store", "grants").stdout.splitlines()
    # The test server has no SQL-made accounts, so its file gives the same grants to a user.
    server.grants = [grant.partition(" TO ")[0] for grant in grants]
    with server:
        with Store(project.home, server.url()) as owner:
            owner.query("SELECT formatQuery({role:String})", {"role": role})
            write_events(owner, EVENTS)
        project.sql("SELECT 1")
        project.env["FOOTFALL_CLICKHOUSE_URL"] = server.url(user="reader")
        assert project.sql("SELECT count() FROM events") == [(400,)]
        with Store(project.home, server.url(user="reader")) as reader, pytest.raises(StoreError, match="privileges"):
            write_events(reader, EVENTS)


def test_a_server_that_was_away_is_used_again(project, tmp_path):
    with ClickHouse(tmp_path / "server") as server, Store(project.home, server.url()) as store:
        write_events(store, EVENTS)
        server.kill()
        with pytest.raises(StoreUnavailable):
            store.query(ALL)
        server.start()
        assert len(store.query(ALL).rows) == 400


@pytest.mark.parametrize("url", ["http://me:hunter2@127.0.0.1:{}", "me:hunter2@db", "http://me:hunter2/x@db:{}"])
def test_a_bad_url_is_reported_without_its_password(project, url):
    project.env["FOOTFALL_CLICKHOUSE_URL"] = url.format(free_port())
    done = project.footfall("sql", "SELECT 1", status=None)
    assert done.returncode
    assert len(done.stderr.splitlines()) == 1
    assert "hunter2" not in done.stderr


def test_an_address_has_defaults():
    address = Address.parse("https://db.example")
    assert (address.scheme, address.hosts, address.database) == ("https", ("db.example",), "footfall")
