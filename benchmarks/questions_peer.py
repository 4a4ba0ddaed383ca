"""The built-in questions on events as DuckDB would be asked them, with the columns that both must agree on."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Case:
    columns: str
    sql: str
    parameters: dict[str, str] = field(default_factory=dict)


def _folded(value: str, rows: str, figures: str) -> str:
    return f"""
        WITH chosen AS (SELECT *, {value} AS raw FROM events WHERE {rows}),
        shared AS (SELECT raw, count(DISTINCT user_id) > 2 AS shown FROM chosen GROUP BY raw)
        SELECT if(shown, raw, '(other)'), {figures} FROM chosen JOIN shared USING (raw) GROUP BY 1
    """


_USERS = "count(DISTINCT user_id)"
_ALL = f"count(DISTINCT customer), {_USERS}, count(*)"
_SEARCH = {"event": "search"}
_STEPS = "search,card.open,card.save"
_AT_EACH = f"(SELECT customer, {_USERS} AS active FROM events GROUP BY 1)"
_END = "(SELECT max(time) FROM events)"

CASES = {
    "adoption": Case("feature customers users calls", f"SELECT name, {_ALL} FROM events GROUP BY 1"),
    "unused": Case("feature", "SELECT feature FROM measurements EXCEPT SELECT name FROM events"),
    "active": Case(
        "period users customers", f"SELECT time::DATE, {_USERS}, count(DISTINCT customer) FROM events GROUP BY 1"
    ),
    "totals": Case("customers users calls features", f"SELECT {_ALL}, count(DISTINCT name) FROM events"),
    "feature": Case(
        "customers users calls active_users",
        f"SELECT {_ALL}, (SELECT {_USERS} FROM events) FROM events WHERE name = 'search'",
        _SEARCH,
    ),
    "trend": Case(
        "period customers users calls",
        f"SELECT date_trunc('week', time)::DATE, {_ALL} FROM events WHERE name = 'search' GROUP BY 1",
        _SEARCH,
    ),
    "uptake": Case(
        "period new_users",
        """SELECT date_trunc('week', first)::DATE, count(*)
        FROM (SELECT min(time) AS first FROM events WHERE name = 'search' GROUP BY user_id) GROUP BY 1""",
        _SEARCH,
    ),
    "who-would-miss": Case(
        "customer users calls active_users",
        f"""SELECT * FROM (SELECT customer, {_USERS}, count(*) FROM events WHERE name = 'report.run' GROUP BY 1)
        JOIN {_AT_EACH} USING (customer)""",
        {"events": "report.run"},
    ),
    "bought-unused": Case(
        "customer module",
        """WITH modules(module, pattern) AS (
            VALUES ('cards', 'card.%'), ('reports', 'report.%'), ('rare', 'feature.199')
        ),
        used AS (SELECT DISTINCT customer, name FROM events)
        SELECT customer, module FROM used, modules GROUP BY ALL HAVING NOT bool_or(name LIKE pattern)""",
    ),
    "breakdown": Case(
        "value customers users calls",
        _folded("attributes['query']", "name = 'search'", _ALL),
        _SEARCH | {"attribute": "query"},
    ),
    "search-success": Case(
        "term users searches",
        _folded(
            "lower(trim(attributes['query']))",
            "name = 'search'",
            f"{_USERS}, count(*), avg((attributes['hits']::INT > 0)::INT)",
        ),
    ),
    "combinations": Case(
        "value customers users calls",
        _folded("attributes['browser'] || ' / ' || attributes['width']", "name = 'page.view'", _ALL),
        {"events": "page.view", "attribute": "browser", "second": "width"},
    ),
    "histogram": Case(
        "users calls",
        f"SELECT {_USERS}, count(*) FROM events WHERE name = 'page.view' GROUP BY attributes['width']::INT // 100",
        {"event": "page.view", "attribute": "width"},
    ),
    "variety": Case(
        "customer distinct_values users",
        f"""SELECT customer, count(DISTINCT attributes['width']), {_USERS},
            count(DISTINCT (user_id, attributes['width']))
        FROM events WHERE name = 'page.view' GROUP BY 1""",
        {"event": "page.view", "attribute": "width"},
    ),
    "share": Case(
        "calls all_calls users all_users",
        f"""SELECT count(*) FILTER (matches), count(*), {_USERS} FILTER (matches), {_USERS}
        FROM (SELECT user_id, attributes['browser'] = 'Edge' AS matches FROM events) WHERE matches IS NOT NULL""",
        {"attribute": "browser", "value": "Edge"},
    ),
    "errors": Case(
        "feature error customers users errors",
        f"SELECT name, error, {_ALL}, max(time) FROM events WHERE error != '' GROUP BY 1, 2",
    ),
    "per-minute": Case(
        "label events visitors",
        f"""SELECT name, count(*), {_USERS} FROM events WHERE time >= date_trunc('minute', {_END} - INTERVAL 1 HOUR)
        GROUP BY date_trunc('minute', time), name""",
    ),
    "funnel": Case(
        "users",
        """WITH first AS (SELECT user_id, time, time AS start FROM events WHERE name = 'search'),
        second AS (
            SELECT e.user_id, e.time, start FROM (FROM events WHERE name = 'card.open') AS e
            ASOF JOIN first ON e.user_id = first.user_id AND e.time >= first.time
            WHERE e.time <= start + INTERVAL 1 DAY
        ),
        third AS (
            SELECT e.user_id FROM (FROM events WHERE name = 'card.save') AS e
            ASOF JOIN second ON e.user_id = second.user_id AND e.time >= second.time
            WHERE e.time <= start + INTERVAL 1 DAY
        )
        """
        + " UNION ALL ".join(f"SELECT {_USERS} FROM {step}" for step in ("first", "second", "third")),
        {"steps": _STEPS},
    ),
    "paths": Case(
        "users",
        """WITH anchors AS (SELECT user_id, max(time) AS start FROM events WHERE name = 'search' GROUP BY 1)
        SELECT count(*) FROM (
            SELECT min_by(name, (time, name), 2) FILTER (time > start) AS path
            FROM events JOIN anchors USING (user_id)
            WHERE time BETWEEN start AND start + INTERVAL 30 MINUTE GROUP BY user_id
        ) GROUP BY path""",
        _SEARCH | {"limit": "100000"},
    ),
    "routes": Case(
        "route users calls",
        """SELECT name, count(*), sum(calls), count(*) FILTER (calls = most) FROM (
            SELECT name, count(*) AS calls, max(calls) OVER (PARTITION BY user_id) AS most
            FROM events WHERE name IN ('search', 'card.open', 'card.save') GROUP BY name, user_id
        ) GROUP BY 1""",
        {"events": _STEPS},
    ),
    "retention": Case(
        "cohort after users",
        """SELECT cohort, date_diff('week', cohort, week), count(*) FROM (
            SELECT date_trunc('week', time)::DATE AS week, min(week) OVER (PARTITION BY user_id) AS cohort
            FROM events GROUP BY user_id, week
        ) GROUP BY ALL""",
    ),
    "fading": Case(
        "customer users_before users",
        f"""SELECT customer, {_USERS} FILTER (NOT lately), {_USERS} FILTER (lately), count(*) FILTER (lately), max(time)
        FROM (SELECT *, time > {_END} - INTERVAL 28 DAY AS lately FROM events WHERE time > {_END} - INTERVAL 56 DAY)
        GROUP BY 1""",
    ),
    "setting-effect": Case(
        "value active_users users",
        """SELECT coalesce(value, '(default)'), count(*), count(*) FILTER (calls > 0), avg(calls)
        FROM (SELECT user_id, count(*) FILTER (name = 'report.run') AS calls FROM events GROUP BY 1)
        LEFT JOIN settings USING (user_id) GROUP BY 1""",
        {"name": "compact", "event": "report.run"},
    ),
}
