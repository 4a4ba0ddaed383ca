"""What someone would write instead of `footfall ingest`: the same patterns in Polars or DuckDB, storing nothing.

Run in a folder with footfall.toml as `python logs_peers.py PEER [filtered]`. It prints the number of events.
A filtered peer first drops the lines without any rule's literal text, so it cannot count records or notice bad ones.
"""

import re
import sys
import tomllib
from pathlib import Path

FILES = "logs/*/*"


def with_polars(header: str, rules: list[str], literals: list[str]) -> int:
    import polars as pl

    lines = pl.scan_lines(FILES, name="line", include_file_paths="path")
    if literals:
        lines = lines.filter(pl.col("line").str.contains("|".join(literals)))
    records = lines.select("path", pl.col("line").str.extract_groups(header).struct.unnest())
    records = records.filter(pl.col("message").str.contains("|".join(re.sub(r"\?P<\w+>", "", rule) for rule in rules)))
    time = pl.col("timestamp").str.to_datetime("%Y-%m-%d %H:%M:%S,%3f")
    records = records.with_columns(time).collect(engine="streaming").lazy()
    message = pl.col("message").str
    events = [records.filter(message.contains(rule)).with_columns(message.extract_groups(rule)) for rule in rules]
    return sum(len(frame) for frame in pl.collect_all(events))


def with_duckdb(header: str, rules: list[str], literals: list[str]) -> int:
    import duckdb

    wanted = " OR ".join(f"contains(line, '{literal}')" for literal in literals) or "true"
    duckdb.execute(
        f"""
        CREATE TABLE records AS
        SELECT filename, found.user, found.level, found.logger, found.message,
               strptime(found.timestamp, '%Y-%m-%d %H:%M:%S,%g') AS time
        FROM (
            SELECT filename, regexp_extract(line, $header, {list(re.compile(header).groupindex)}) AS found
            FROM read_csv('{FILES}', columns = {{line: 'VARCHAR'}}, delim = '\x01', quote = '', auto_detect = false)
            WHERE {wanted}
        )
        WHERE regexp_matches(found.message, $any)
        """,
        {"header": header, "any": "|".join(re.sub(r"\?P<\w+>", "", rule) for rule in rules)},
    )
    query = "SELECT count(regexp_extract(message, $rule, 1)) FROM records WHERE regexp_matches(message, $rule)"
    return sum(duckdb.execute(query, {"rule": rule}).fetchall()[0][0] for rule in rules)


if __name__ == "__main__":
    (log,) = tomllib.loads(Path("footfall.toml").read_text())["log"]
    patterns = [rule["pattern"] for rule in log["event"]]
    starts = [pattern[1:].partition("(")[0] for pattern in patterns] if "filtered" in sys.argv else []
    print({"polars": with_polars, "duckdb": with_duckdb}[sys.argv[1]](log["pattern"], patterns, starts))
