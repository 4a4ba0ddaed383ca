import csv
import io

import pyarrow.parquet
import pytest

from footfall_agent.errors import FootfallError
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.store.readonly import read

REFUSED = [
    "DROP TABLE event_rows",
    "INSERT INTO event_rows (name) VALUES ('x')",
    "SELECT 1; DROP VIEW events",
    "SYSTEM STOP MERGES",
    "USE system",
    "SELECT 1 SETTINGS max_execution_time = 0",
    "SELECT file('note.txt')",
    "SELECT * FROM `file`('note.txt', LineAsString)",
    "SELECT 1 INTO OUTFILE 'out.txt'",
    "SELECT * FROM Python('os')",
    "SELECT * FROM numbers(2000000)",
    "SELECT 1 FORMAT CSV",
    "",
]


def test_only_one_query_that_reads_the_store_is_run(any_store):
    write_events(any_store, [Event("file(", 1, 1, "otlp")])
    for query in REFUSED:
        with pytest.raises(FootfallError):
            read(any_store, query)
    assert read(any_store, "SELECT name FROM events WHERE name = 'file('; -- FORMAT CSV").rows == [("file(",)]


def test_an_empty_result_has_its_columns(any_store):
    assert read(any_store, "SELECT name, time FROM events").columns == ("name", "time")


def test_a_mistake_is_named_without_a_traceback(project):
    done = project.footfall("sql", "SELECT nmae FROM events", status=1)
    assert "nmae" in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_every_format_holds_the_same_values(store, project):
    query = "SELECT '=1+1' AS text, -2 AS number, toUInt64(1e18) AS big, nullIf(1, 1) AS nothing, '\\e[2J' AS escape"
    expected = ("=1+1", -2, 10**18, None, "\x1b[2J")
    assert project.sql(query) == [expected]
    parquet = project.footfall("sql", query, "--format", "parquet", text=False).stdout
    assert tuple(pyarrow.parquet.read_table(io.BytesIO(parquet)).to_pylist()[0].values()) == expected
    _, cells = csv.reader(io.StringIO(project.footfall("sql", query, "--format", "csv").stdout))
    assert cells == ["'=1+1", "-2", str(10**18), "", "\x1b[2J"]
    assert project.footfall("sql", query).stdout.splitlines()[1].split() == ["=1+1", "-2", str(10**18), "\\x1b[2J"]
