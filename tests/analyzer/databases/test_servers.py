import socket
import uuid

import pytest

from footfall_analyzer.databases.pulling import failures, pull
from tests.analyzer.databases.servers import MariaDB, PostgreSQL, running
from tests.analyzer.databases.vendor import COMPACT, configured, query, stored

pytestmark = pytest.mark.xdist_group("databases")

TABLES = """
CREATE TABLE users (id INT, name CHAR(20), salary INT);
CREATE TABLE settings (user_name VARCHAR(20), name VARCHAR(20), value VARCHAR(20), secret INT);
CREATE TABLE roles (user_id INT, role VARCHAR(20));
INSERT INTO users VALUES (1, 'zoë', 10), (2, 'annika', 20), (3, 'cy', 30);
INSERT INTO settings VALUES ('zoë', 'compact', 'on', 1), ('annika', 'compact', '50%: é', 2);
INSERT INTO roles VALUES (1, 'admin');
"""
ROLES = query("SELECT u.name AS user, r.role AS value FROM users u JOIN roles r ON r.user_id = u.id", "roles")
PASSWORD = "p@ss/w:rd#%41?"


@pytest.fixture(scope="module", params=[PostgreSQL, MariaDB])
def server(request):
    with running(request.param) as server:
        server.create("app_acme", TABLES)
        server.create("app_bolt", TABLES)
        server.create("other", TABLES)
        yield server


def one(server, more="", login="admin"):
    return f"[[database]]\nname = 'saas'\nurls = {{ acme = '{server.url('app_acme', login)}' }}\n{more}\n"


def test_finds_customers_by_pattern_and_reads_text_as_it_is(server, project, store):
    found = f"[[database]]\nname = 'saas'\nservers = ['{server.url()}']\npattern = 'app_{{customer}}'\n"
    like = query("SELECT value FROM settings WHERE value LIKE '50%: %' AND name != ':x'; -- a comment", "like")
    assert failures(pull(configured(project, store, found + COMPACT + ROLES + like))) == []
    values = [("compact", "50%: é"), ("compact", "on"), ("like", "50%: é"), ("roles", "admin")]
    assert stored(store, "customer, name, value") == [(name, *each) for name in ("acme", "bolt") for each in values]
    assert store.query("SELECT DISTINCT total FROM snapshots WHERE query = 'compact'").rows == [(3,)]
    padded_is_the_same_user = (
        "SELECT uniqExact(user) FROM settings WHERE customer = 'acme' AND value IN ('on', 'admin')"
    )
    assert store.query(padded_is_the_same_user).rows == [(1,)]


def test_the_server_refuses_a_write_that_looks_like_a_query(server, project, store):
    body = {
        "postgresql": "LANGUAGE sql AS 'DELETE FROM users RETURNING 1'",
        "mariadb": "BEGIN DELETE FROM users; RETURN 1; END",
    }[server.kind]
    delimited = "DELIMITER //\n" * (server.kind == "mariadb")
    server.run(f"{delimited}CREATE FUNCTION wipe() RETURNS INT {body}", "app_acme")
    outcomes = pull(configured(project, store, one(server) + query("SELECT wipe() AS value", "a") + COMPACT))
    assert [outcome.query for outcome in outcomes if "read only" in outcome.error.lower().replace("-", " ")] == ["a"]
    assert server.run("SELECT count(*) FROM users", "app_acme").stdout == "3\n"
    assert len(stored(store)) == 2


def test_a_slow_query_is_stopped_and_the_next_still_runs(server, project, store):
    outcomes = pull(configured(project, store, one(server, "timeout = '1s'") + query(server.sleep, "a") + COMPACT))
    assert failures(outcomes) == ["saas, customer acme, query a: no answer within 1 s; `timeout` sets the limit"]
    assert len(stored(store)) == 2


@pytest.mark.parametrize("server", [PostgreSQL], indirect=True)
def test_a_lost_connection_costs_one_query(server, project, store):
    lose = query("SELECT pg_terminate_backend(pg_backend_pid()) AS value", "a")
    outcomes = pull(configured(project, store, one(server) + lose + COMPACT))
    assert [(outcome.query, bool(outcome.error)) for outcome in outcomes] == [("a", True), ("compact", False)]


@pytest.mark.parametrize("server", [PostgreSQL], indirect=True)
def test_the_connection_is_cut_if_the_server_does_not_stop_a_query(server, project, store):
    unlimited = "SELECT 'a' AS user, set_config('statement_timeout', '0', true) AS value"
    slow = query(unlimited, "a", f"total = '{server.sleep}'")
    cut, after = pull(configured(project, store, one(server, "timeout = '500ms'") + slow + COMPACT))
    assert cut.error.startswith("no answer within 0.5 s")
    assert after.rows == 2


def test_an_error_names_the_column_but_no_value(server, project, store):
    cast = {
        "postgresql": "SELECT CAST(user_name AS INT) AS value FROM settings",
        "mariadb": "SELECT extractvalue('<a/>', concat('~', (SELECT max(user_name) FROM settings))) AS value",
    }[server.kind]
    queries = query(cast, "a") + query("SELECT colour FROM settings", "b")
    first, second = pull(configured(project, store, one(server) + queries))
    assert "(a value)" in first.error
    assert "zo" not in first.error
    assert "colour" in second.error


def test_the_printed_grants_allow_the_queries_and_no_more(server, project, store):
    account = f"reader_{uuid.uuid4().hex[:8]}"
    project.env["PASSWORD"] = PASSWORD
    url = server.url(login=f"{account}:${{PASSWORD}}")
    config = f"[[database]]\nname = 'saas'\nservers = ['{url}']\npattern = 'app_{{customer}}'\n" + COMPACT
    project.write("footfall.toml", config)
    first = project.footfall("pull", "--print-grants", status=1)
    assert "Make the account" in first.stderr
    server.run(first.stdout)
    server.set_password(account, PASSWORD)
    second = project.footfall("pull", "--print-grants")
    server.run(second.stdout)
    project.write("footfall.toml", config + query("SELECT secret FROM settings") + ROLES)
    third = project.footfall("pull", status=1)
    assert store.query("SELECT DISTINCT query, total FROM snapshots").rows == [("compact", 3)]
    assert third.stderr.count("denied") == 4
    assert all("p@ss" not in done.stdout + done.stderr for done in (first, second, third))


def test_a_wrong_password_is_not_repeated(server, project, store):
    outcomes = pull(configured(project, store, one(server, login="nobody:hunter2") + COMPACT))
    (line,) = failures(outcomes)
    assert f"cannot connect to 127.0.0.1:{server.port}/app_acme" in line
    assert "hunter2" not in line
    assert not project.holds("hunter2")


@pytest.mark.parametrize("kind", ["postgresql", "mysql", "mssql"])
def test_a_server_that_never_answers_is_given_up(kind, project, store):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"{kind}://reader:hunter2@127.0.0.1:{silent.getsockname()[1]}/app"
        config = f"[[database]]\nname = 'saas'\ntimeout = '1s'\nurls = {{ acme = '{url}' }}\n"
        (outcome,) = pull(configured(project, store, config + COMPACT))
    assert outcome.error.startswith("cannot connect to 127.0.0.1")
