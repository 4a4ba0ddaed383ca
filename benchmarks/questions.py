"""Each built-in question on 100 million events from 500 customers, against the same question in DuckDB.

Footfall's time includes the answer's basis, and removing duplicates. DuckDB gets a table that has none, in its own
format and in the same order, with users as integers. Each runs in a process of its own, and the rows must agree.
"""

import argparse
import multiprocessing
import resource
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.questions_peer import CASES
from benchmarks.questions_store import EVENTS, filled
from benchmarks.timing import best_of

RUNS = 2  # Neither side keeps an answer, but Footfall keeps the counts in its basis, as a server does.

type Timed = dict[str, tuple[float, list[tuple[Any, ...]]]]

_TABLES = {
    "events": "name, customer, user_id, time, error, attributes",
    "measurements": "feature",
    "settings": "user_id, value",
}


def export(folder: Path) -> None:
    from footfall_analyzer.store import Store

    with Store(folder / ".footfall") as store:
        for table, columns in _TABLES.items():
            insert = f"INSERT INTO FUNCTION file({{path:String}}, Parquet) SELECT {columns} FROM {table}"
            store.execute(insert, {"path": str(folder / f"{table}.parquet")})


def time_footfall(folder: Path, names: list[str]) -> tuple[Timed, int]:
    from footfall_analyzer.questions import Request, ask
    from footfall_analyzer.workspace import open_workspace

    timed = {}
    with open_workspace(folder / "footfall.toml", folder / ".footfall") as workspace:
        for name in names:
            seconds, answer = best_of(RUNS, partial(ask, workspace, Request(name, CASES[name].parameters)))
            columns = CASES[name].columns.split()
            timed[name] = seconds, [tuple(row[column] for column in columns) for row in answer.result.records()]
    return timed, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def time_duckdb(folder: Path, names: list[str]) -> tuple[Timed, int]:
    import duckdb

    with duckdb.connect(folder / "peer.duckdb") as database:
        for table in _TABLES:
            columns = "* REPLACE (make_timestamp(epoch_us(time)) AS time)" if table == "events" else "*"
            database.execute(f"CREATE TABLE {table} AS SELECT {columns} FROM '{folder}/{table}.parquet'")
        database.execute("CHECKPOINT")
        timed = {name: best_of(RUNS, lambda name=name: database.execute(CASES[name].sql).fetchall()) for name in names}
    return timed, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _agree(ours: list[tuple[Any, ...]], theirs: list[tuple[Any, ...]], width: int) -> bool:
    """DuckDB's queries leave out the rows whose count is zero."""
    return Counter(row for row in ours if row[-1]) == Counter(row[:width] for row in theirs if row[width - 1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("questions", nargs="*", choices=CASES)
    options = parser.parse_args()
    events, names = int(EVENTS * options.scale), options.questions or list(CASES)
    processes = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with filled(events) as folder, processes:
        processes.submit(export, folder).result()
        ours, our_memory = processes.submit(time_footfall, folder, names).result()
        theirs, their_memory = processes.submit(time_duckdb, folder, names).result()
    print(f"{events:,} events\n\n| Question | Footfall (s) | DuckDB (s) | Ratio | Same rows |\n|---|--:|--:|--:|---|")
    for name in names:
        (seconds, rows), (peer_seconds, peer_rows) = ours[name], theirs[name]
        same = "yes" if _agree(rows, peer_rows, len(CASES[name].columns.split())) else "NO"
        print(f"| {name} | {seconds:.2f} | {peer_seconds:.2f} | {seconds / peer_seconds:.2f} | {same} |")
    print(f"\nPeak memory: Footfall {our_memory >> 10:,} MiB, DuckDB {their_memory >> 10:,} MiB.")


if __name__ == "__main__":
    main()
