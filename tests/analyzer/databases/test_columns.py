import pytest

from footfall_analyzer.databases.columns import columns_read
from footfall_analyzer.databases.dialects import DIALECTS
from footfall_analyzer.databases.failures import PullError
from footfall_analyzer.databases.statements import one_select


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ('SELECT Login AS user, "Mode" AS value FROM App.Users WHERE on_ ORDER BY value', "app.users: Mode login on_"),
        ("SELECT count(*) FROM users", "users: "),
        ("SELECT u.a, r.b FROM users u JOIN roles r USING (id)", "roles: b id; users: a id"),
        ("WITH x AS (SELECT a FROM t) SELECT * FROM x UNION SELECT b FROM u", "t: a; u: b"),
        ("SELECT a FROM t WHERE EXISTS (SELECT * FROM u WHERE u.b = t.c)", "t: a c; u: b"),
        ("SELECT (SELECT max(b) FROM u) AS value FROM (SELECT a FROM t) AS s WHERE a > 1", "t: a; u: b"),
        ("SELECT lower(value) AS value FROM t GROUP BY value", "t: value"),
    ],
)
def test_finds_the_columns_that_a_query_reads(sql, expected):
    used = sorted(columns_read([sql], DIALECTS["postgresql"]).items())
    assert "; ".join(f"{'.'.join(table).lstrip('.')}: {' '.join(sorted(names))}" for table, names in used) == expected


@pytest.mark.parametrize(
    ("sql", "message"),
    [("SELECT * FROM t", "in place of"), ("SELECT t.* FROM t", "in place of t"), ("SELECT a FROM t, u", "as in t.a")],
)
def test_does_not_guess(sql, message):
    with pytest.raises(PullError, match=message):
        columns_read([sql], DIALECTS["mysql"])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1 DROP TABLE users",
        "SELECT a FROM t DELETE FROM t",
        "SELECT 1 EXEC wipe",
        "SELECT 1 COMMIT",
        "SELECT 1 SHUTDOWN",
        "SELECT a INTO copy FROM t",
        "WITH x AS (SELECT 1 AS a) UPDATE t SET a = 1",
    ],
)
def test_sql_server_is_sent_nothing_but_a_query(sql):
    with pytest.raises(PullError):
        one_select(sql, DIALECTS["mssql"])
    assert one_select("SELECT TOP 5 [update] AS [user] FROM dbo.t WITH (NOLOCK);", DIALECTS["mssql"]).endswith(")")


def test_grants_for_sql_server_name_the_columns(project):
    database = "[[database]]\nname = 'a'\nurls.acme = 'mssql://reader:hunter2@db.invalid/app'\n"
    project.write("footfall.toml", database + "query = [{name = 'q', sql = 'SELECT a FROM dbo.t WHERE b = 1'}]")
    printed = project.footfall("pull", "--print-grants").stdout
    assert printed.endswith("GRANT SELECT ([a], [b]) ON [dbo].[t] TO [reader];\n")
    assert "hunter2" not in printed
