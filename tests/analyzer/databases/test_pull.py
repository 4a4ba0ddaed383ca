import sqlite3
from contextlib import closing

import pytest

from footfall_agent.errors import UsageError
from footfall_analyzer.databases import reading, storing
from footfall_analyzer.databases.choosing import Choice
from footfall_analyzer.databases.health import pull_health
from footfall_analyzer.databases.pulling import failures, pull
from footfall_analyzer.databases.storing import Occasion
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.store import Store, StoreUnavailable
from tests.analyzer.databases.vendor import COMPACT, FOUND, configured, customer_database, query, stored
from tests.project import Project

ON = [("annika", "compact", "on")]


@pytest.fixture(scope="module")
def lasting(tmp_path_factory):
    """A project and its store for many cases, each of which replaces what the one before pulled."""
    project = Project(tmp_path_factory.mktemp("lasting"))
    with Store(project.home) as store:
        yield project, store


def test_a_failing_database_is_named_and_the_others_are_stored(project):
    customer_database(project, "acme", ON, users=2)
    project.write("data/bolt.db", b"not a database" * 100)
    project.write("footfall.toml", FOUND + "urls = { gone = 'sqlite:///gone.db' }\n" + COMPACT)
    done = project.footfall("pull", status=1)
    assert done.stdout.split()[-5:] == ["saas", "compact", "1", "2", "1"]
    assert "customer bolt, query compact: file is not a database" in done.stderr
    assert "customer gone, query compact: there is no file" in done.stderr
    assert not (project.root / "gone.db").exists()
    assert project.sql("SELECT customer, value FROM settings") == [("acme", "on")]
    assert not project.holds("annika")


def test_a_user_is_the_same_as_in_events_under_any_name_of_the_customer(project, any_store):
    customer_database(project, "acme_prod", [*ON, ("support", "compact", "off")], users=5)
    customer_database(project, "sandbox", ON)
    customers = "[customers]\nstaff = ['support']\ntest = ['sandbox']\nknown.acme.aliases = ['acme_prod']\n"
    pull(configured(project, any_store, FOUND + COMPACT + customers))
    write_events(any_store, [Event("a", 0, 1, "log", customer="acme", user="annika")])
    assert (
        stored(any_store, "customer, user, user_id")
        == any_store.query("SELECT customer, user, user_id FROM events").rows
    )
    assert any_store.query("SELECT customer, defaults FROM snapshots").rows == [("acme", {"compact": 3})]


def test_history_is_kept_and_an_unchanged_snapshot_adds_no_rows(project, store):
    workspace = configured(project, store, FOUND + COMPACT)
    for settings in (ON, ON, [("annika", "compact", "off")], []):
        customer_database(project, "acme", settings)
        pull(workspace)
        assert stored(store) == [row[1:] for row in settings]
    assert store.query("SELECT count(), countIf(latest) FROM snapshots").rows == [(4, 1)]
    assert store.query("SELECT count() FROM snapshot_values").rows == [(2,)]


def test_a_pull_that_is_cut_short_does_not_count(project, store, monkeypatch):
    workspace = configured(project, store, FOUND + COMPACT)
    customer_database(project, "acme", ON)
    pull(workspace)
    customer_database(project, "acme", [("annika", "compact", "off")])
    load = storing._load

    def only_the_rows(store, table, *rest):
        if table == "pulls":
            raise StoreUnavailable("the disk is full")
        load(store, table, *rest)

    monkeypatch.setattr(storing, "_load", only_the_rows)
    with pytest.raises(StoreUnavailable):
        pull(workspace)
    assert stored(store) == [("compact", "on")]


def test_a_failure_leaves_the_last_snapshot_standing_and_shows_in_the_health(project, store):
    workspace = configured(project, store, FOUND + COMPACT)
    customer_database(project, "acme", ON)
    customer_database(project, "bolt", ON)
    pull(workspace)
    project.write("data/bolt.db", b"")
    pull(workspace)
    assert len(stored(store)) == 2
    bolt, acme = pull_health(workspace)
    assert (bolt.customer, bolt.error, bolt.rows) == ("bolt", "no such table: settings", 1)
    assert bolt.succeeded < bolt.tried == acme.tried == acme.succeeded


def test_a_customer_with_two_databases_keeps_its_snapshot_while_one_fails(project, any_store):
    workspace = configured(project, any_store, FOUND + COMPACT + "[customers]\nknown.acme.aliases = ['acme_eu']\n")
    customer_database(project, "acme", ON)
    customer_database(project, "acme_eu", [("bo", "compact", "off")])
    pull(workspace)
    project.write("data/acme_eu.db", b"")
    pull(workspace)
    assert stored(any_store) == [("compact", "off"), ("compact", "on")]
    customer_database(project, "acme_eu")
    pull(workspace)
    assert stored(any_store) == [("compact", "on")]


def test_a_snapshot_that_is_stored_in_slices_is_whole(project, store, monkeypatch):
    monkeypatch.setattr(storing, "ROWS_PER_WRITE", 2)
    rows = [(user, "compact", value) for user in "abc" for value in ("on", "off", "on")]
    customer_database(project, "acme", rows, users=5)
    customer_database(project, "bolt", ON)
    pull(configured(project, store, FOUND + COMPACT))
    assert stored(store, "customer, value") == [("acme", "off")] * 3 + [("acme", "on")] * 3 + [("bolt", "on")]
    assert store.query("SELECT defaults FROM snapshots WHERE customer = 'acme'").rows == [({"compact": 2},)]


def test_pulls_on_one_occasion_are_stored_once_and_a_success_wins(project, any_store):
    workspace = configured(project, any_store, FOUND + COMPACT)
    for value in ("on", "off"):
        customer_database(project, "acme", [("annika", "compact", value)])
        pull(workspace, occasion=Occasion(7))
    project.write("data/acme.db", b"")
    pull(workspace, occasion=Occasion(7))
    assert any_store.query("SELECT count() FROM snapshots").rows == [(1,)]
    assert stored(any_store) == [("compact", "off")]


@pytest.mark.parametrize(
    ("sql", "more", "expected"),
    [
        ("SELECT 'en' AS language", "", [("q", "en")]),
        ("SELECT 7 AS USER, 2.0 AS Value UNION SELECT 7, 2 UNION SELECT 8, NULL", "", [("q", "2")]),
        ("SELECT 'a' AS user, 'nl' AS ui, 'en' AS kb", "", [("q.kb", "en"), ("q.ui", "nl")]),
        ("SELECT 'a' AS user, 'dark' AS name, 1 AS value", "", [("q.dark", "1")]),
        ("SELECT 'a' AS user, 'new, find,,new' AS value", "separator = ','", [("q", "find"), ("q", "new")]),
        ("SELECT '' AS user, 1 AS value UNION SELECT NULL, 2", "", []),
        ("SELECT 'to bo@example.com at 10.0.0.1'", "", [("q", "to <email> at <ip>")]),
        ("SELECT 'cc bo@example.com' AS name, 1 AS value", "", [("q.cc <email>", "1")]),
        ("SELECT '10.2.0.1'", "[privacy]\nsafe = ['q']", [("q", "10.2.0.1")]),
        (
            "SELECT column1 AS user, column2 FROM (VALUES (1, 'x'), (2, 'x'), (3, 'x'), (4, 'Bo'), (5, 'Bo'))",
            "personal = true",
            [("q", "(other)")] * 2 + [("q", "x")] * 3,
        ),
    ],
)
def test_columns_become_settings(lasting, sql, more, expected):
    project, store = lasting
    customer_database(project, "acme")
    assert failures(pull(configured(project, store, FOUND + query(sql, more=more)))) == []
    assert [row for row in stored(store) if row[0] != "compact"] == expected
    ((known,),) = store.query("SELECT defaults FROM snapshots WHERE latest AND query = 'q'").rows
    assert {name for name, _ in expected} <= known.keys()


@pytest.mark.parametrize(
    ("sql", "more", "message"),
    [
        ("DELETE FROM users RETURNING 1", "", "must be one SELECT"),
        ("SELECT 1; DELETE FROM users", "", "must be one SELECT"),
        ("VACUUM INTO 'copy.db'", "", "must be one SELECT"),
        ("-- nothing", "", "must be one SELECT"),
        ("WITH x AS (SELECT 1) DELETE FROM users RETURNING 1", "", "readonly database"),
        ("SELECT 'a", "", "does not end"),
        ("SELECT user_name, value FROM settings", "", "write `AS user`"),
        ("SELECT user_name AS user FROM settings", "", "no column for the value"),
        ("SELECT user_name FROM settings", "", "would be stored as it is"),
        ("SELECT value FROM settings", "total = 'SELECT 1'", "has no column `user`"),
        ("SELECT 1 AS user, 2", "total = 'SELECT name FROM users'", "one whole number"),
        ("SELECT hex(zeroblob(40000))", "", "longer than 65,536"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n", "", "more than 10,000 rows"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n", "", "within 0.5 s"),
    ],
)
def test_a_faulty_query_is_explained_and_costs_only_itself(lasting, monkeypatch, sql, more, message):
    project, store = lasting
    monkeypatch.setattr(reading, "MAX_ROWS", 10_000)
    path = customer_database(project, "acme", [("annika", "compact", sql)], users=3)
    (line,) = failures(
        pull(configured(project, store, FOUND + "timeout = '500ms'\n" + query(sql, more=more) + COMPACT))
    )
    assert message in line
    assert ("compact", sql) in stored(store)
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT count(*) FROM users").fetchone() == (3,)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://me:hun@ter2@127.0.0.1:1/app", "any @ in the password"),
        ("postgresql://me:hunter2", "the URL is not valid"),
        ("hunter2", "the URL is not valid"),
        ("postgresql://me:${FOOTFALL_UNSET}@127.0.0.1:1/app", "FOOTFALL_UNSET is not set"),
        ("postgresq://me:hunter2@127.0.0.1:1/app", "did you mean 'postgresql'"),
        ("sqlite://acme.db", "three slashes"),
    ],
)
def test_a_faulty_url_is_explained_without_its_password(lasting, url, message):
    project, store = lasting
    (outcome,) = pull(configured(project, store, f"[[database]]\nname = 'a'\nurls.acme = '{url}'\n{COMPACT}"))
    assert message in outcome.error
    assert "ter2" not in outcome.error


def test_a_shared_database_gives_each_customer_a_snapshot(project, store):
    shared = "[[database]]\nname = 'saas'\nshared = 'sqlite:///data/all.db'\n"
    total = "total = \"SELECT 5, 'acme' AS customer UNION SELECT 2, 'quiet'\""
    sql = "SELECT name AS customer, user_name AS user, value FROM settings"
    workspace = configured(project, store, shared + query(sql, more=total))
    customer_database(project, "all", [("a", "acme", "on"), ("a", "bolt", "off")])
    pull(workspace)
    assert stored(store, "customer, value") == [("acme", "on"), ("bolt", "off")]
    customer_database(project, "all", [("a", "acme", "on")])
    pull(workspace)
    assert stored(store, "customer, value") == [("acme", "on")]
    totals = store.query("SELECT customer, total FROM snapshots WHERE latest ORDER BY 1").rows
    assert totals == [("acme", 5), ("bolt", None), ("quiet", 2)]


def test_a_search_reports_a_lost_server_and_a_customer_found_twice(project, store):
    project.write("more/acme.db", customer_database(project, "acme", ON).read_bytes())
    customer_database(project, "bolt", ON)
    config = FOUND.replace('"sqlite:///data"', '"sqlite:///data", "sqlite:///more", "sqlite:///none"') + COMPACT
    lost, twice = failures(pull(configured(project, store, config)))
    assert lost.startswith("saas: server #3: there is no folder")
    assert twice.startswith("saas, customer acme, query compact: several databases fit")
    assert stored(store, "customer") == [("bolt",)]


def test_customers_groups_and_queries_can_be_chosen(project, store):
    for customer in ("acme_prod", "bolt", "crux"):
        customer_database(project, customer, ON)
    customers = "[customers.known]\nacme.aliases = ['acme_prod']\nbolt.groups = ['plan/gold']\n"
    workspace = configured(project, store, FOUND + COMPACT + query("SELECT 1") + customers)
    outcomes = pull(workspace, Choice(queries=["q"], customers=["acme"], groups=["gold"]))
    assert [(outcome.customer, outcome.query) for outcome in outcomes] == [("acme_prod", "q"), ("bolt", "q")]
    with pytest.raises(UsageError, match="did you mean 'compact'"):
        pull(workspace, Choice(queries=["compakt"]))
    assert "'acne' has no database" in project.footfall("pull", "--customer", "acne", status=2).stderr
