"""What someone would use instead of `footfall ingest`: the same patterns in Polars, DuckDB or lnav, storing nothing.

Run in a folder with footfall.toml as `python logs_peers.py PEER [filtered]`. It prints the number of events.
A filtered peer first drops the lines without any rule's literal text, so it cannot count records or notice bad ones.
With no header, the lines are JSON.
"""

import json
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

FILES = "logs/*/*"
KEYS = {"timestamp": "timestamp", "level": "level", "user": "user", "logger": "logger", "event": "message"}


def _any_of(rules: list[str]) -> str:
    return "|".join(re.sub(r"\?P<\w+>", "", rule) for rule in rules)


def with_polars(header: str | None, rules: list[str], literals: list[str]) -> int:
    import polars as pl

    line, schema = pl.col("line").str, pl.Schema(dict.fromkeys(KEYS, pl.String))
    if header or literals:
        lines = pl.scan_lines(FILES, name="line", include_file_paths="path")
        lines = lines.filter(line.contains("|".join(literals))) if literals else lines
        fields = line.extract_groups(header) if header else line.json_decode(pl.Struct(schema))
        records = lines.select("path", fields.struct.unnest())
    else:
        records = pl.scan_ndjson(FILES, schema=schema, include_file_paths="path")
    records = records.rename(KEYS, strict=False).filter(pl.col("message").str.contains(_any_of(rules)))
    time = pl.col("timestamp").str.to_datetime("%Y-%m-%d %H:%M:%S,%3f" if header else "%Y-%m-%dT%H:%M:%S%.3f")
    records = records.with_columns(time).collect(engine="streaming").lazy()
    message = pl.col("message").str
    events = [records.filter(message.contains(rule)).with_columns(message.extract_groups(rule)) for rule in rules]
    return sum(len(frame) for frame in pl.collect_all(events))


def with_duckdb(header: str | None, rules: list[str], literals: list[str]) -> int:
    import duckdb

    wanted = " OR ".join(f"contains(line, '{literal}')" for literal in literals) or "true"
    if header:
        fields = f"regexp_extract(line, '{header}', {list(re.compile(header).groupindex)})"
        message, time = "found.message", "strptime(found.timestamp, '%Y-%m-%d %H:%M:%S,%g')"
    else:
        fields = f"json_transform(line, '{json.dumps(dict.fromkeys(KEYS, 'VARCHAR'))}')"
        message, time = "found.event", "found.timestamp::TIMESTAMP"
    duckdb.execute(
        f"""
        CREATE TABLE records AS
        SELECT filename, found.user, found.level, found.logger, {message} AS message, {time} AS time
        FROM (
            SELECT filename, {fields} AS found
            FROM read_csv('{FILES}', columns = {{line: 'VARCHAR'}}, delim = '\x01', quote = '', auto_detect = false)
            WHERE {wanted}
        )
        WHERE regexp_matches({message}, $any)
        """,
        {"any": _any_of(rules)},
    )
    query = "SELECT count(regexp_extract(message, $rule, 1)) FROM records WHERE regexp_matches(message, $rule)"
    return sum(duckdb.execute(query, {"rule": rule}).fetchall()[0][0] for rule in rules)


def with_lnav(header: str, rules: list[str], literals: list[str]) -> int:
    """A format of its own, and one filter for all the rules, which spares SQL the other lines."""
    layout = {
        "regex": {"line": {"pattern": header.replace("?P<", "?<")}},
        "body-field": "message",
        "value": {"user": {"kind": "string", "identifier": True}, "logger": {"kind": "string"}},
        "sample": [{"line": "2026-03-20 00:00:00,000 INFO  [user1] ui.Tabs - opened tab 1"}],
    }
    with tempfile.TemporaryDirectory() as home:
        formats = Path(home, "formats", "app")
        formats.mkdir(parents=True)
        (formats / "app.json").write_text(json.dumps({"app_log": layout}))
        only_events = ":filter-in " + _any_of(rules).replace("^", " - ")
        commands = [only_events, ";SELECT count(user) FROM app_log", ":write-csv-to -"]
        options = [word for command in commands for word in ("-c", command)]
        command = ["lnav", "-n", "-q", "-I", home, *options, *map(str, Path().glob(FILES))]
        done = subprocess.run(command, env={"HOME": home}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True)
    return int(done.stdout.split()[-1])


if __name__ == "__main__":
    (log,) = tomllib.loads(Path("footfall.toml").read_text())["log"]
    patterns = [rule["pattern"] for rule in log["event"]]
    starts = [pattern[1:].partition("(")[0] for pattern in patterns] if "filtered" in sys.argv else []
    peer = {"polars": with_polars, "duckdb": with_duckdb, "lnav": with_lnav}[sys.argv[1]]
    print(peer(log.get("pattern"), patterns, starts))
