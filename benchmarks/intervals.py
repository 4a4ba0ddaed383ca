"""Questions on one interval over 100 million events, against the same questions in DuckDB."""

import argparse
import math
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.questions_store import EVENTS, filled
from benchmarks.timing import best_of
from footfall_analyzer.questions import Request, ask
from footfall_analyzer.store import Store
from footfall_analyzer.workspace import open_workspace

# DuckDB gets the key as a column of its own, and need not remove duplicates.
_EXPORT = """
INSERT INTO FUNCTION file({path:String}, Parquet)
SELECT name, customer, user_id, toUnixTimestamp64Micro(time) AS moment, position, attributes['tab'] AS tab FROM events
"""

_PAIRED = """
WITH steps AS (
    SELECT
        customer, user_id, moment, name = 'tab.open' AS opens,
        lead(name = 'tab.close') OVER by_key AS closed,
        lead(moment) OVER by_key AS next_moment,
        lag(name = 'tab.open') OVER by_key AS was_open
    FROM events
    WHERE name IN ('tab.open', 'tab.close')
    WINDOW by_key AS (PARTITION BY customer, user_id, tab ORDER BY moment, position, name = 'tab.close')
)
"""

PEER = {
    "time-spent": """
        SELECT
            count(*) FILTER (opens AND closed),
            median((next_moment - moment) / 1000) FILTER (opens AND closed),
            quantile_cont((next_moment - moment) / 1000, 0.9) FILTER (opens AND closed),
            count(*) FILTER (opens AND closed IS NOT true),
            count(*) FILTER (NOT opens AND was_open IS NOT true),
            count(DISTINCT user_id)
        FROM steps
    """,
    "concurrent": """,
        changes AS (
            SELECT customer, user_id, unnest([moment, next_moment]) AS moment, unnest([1, -1]) AS change
            FROM steps WHERE opens AND closed
        ),
        levels AS (
            SELECT
                customer, user_id,
                sum(change) OVER (PARTITION BY user_id ORDER BY moment, change ROWS UNBOUNDED PRECEDING) AS level
            FROM changes
        ),
        peaks AS (SELECT customer, greatest(max(level), 1)::INTEGER AS peak FROM levels GROUP BY customer, user_id)
        SELECT customer, max(peak), median(peak), quantile_cont(peak, 0.9), count(*)
        FROM peaks GROUP BY customer ORDER BY customer
    """,
}


def in_duckdb(store: Store, folder: Path) -> duckdb.DuckDBPyConnection:
    store.execute(_EXPORT, {"path": str(folder / "events.parquet")})
    peer = duckdb.connect(folder / "events.duckdb", config={"autoinstall_known_extensions": False})
    peer.read_parquet(str(folder / "events.parquet")).create("events")
    return peer


def agree(ours: Any, theirs: Any) -> bool:
    return ours == theirs or math.isclose(ours, theirs, abs_tol=0.001)


def compare(folder: Path, events: int) -> None:
    with (
        open_workspace(folder / "footfall.toml", folder / ".footfall") as workspace,
        in_duckdb(workspace.store, folder) as peer,
    ):
        ((paired,),) = workspace.store.query("SELECT count() FROM events WHERE startsWith(name, 'tab.')").rows
        for question, sql in PEER.items():
            ours, answer = best_of(2, partial(ask, workspace, Request(question, {"interval": "tab"})))
            theirs, rows = best_of(2, lambda sql=sql: peer.execute(_PAIRED + sql).fetchall())
            for our_row, their_row in zip(answer.rows, rows, strict=True):
                assert all(map(agree, our_row, their_row, strict=True)), (our_row, their_row)
            print(f"| {question} | {events:,} | {paired:,} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    events = int(EVENTS * parser.parse_args().scale)
    print("| Question | Events | Starts and ends | Footfall (s) | DuckDB (s) | Ratio |\n|---|--:|--:|--:|--:|--:|")
    for size in (events // 10, events):
        with filled(size) as folder:
            compare(folder, size)


if __name__ == "__main__":
    main()
