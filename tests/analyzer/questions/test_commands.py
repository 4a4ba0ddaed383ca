import csv
import io
import json
from datetime import date

import pyarrow.parquet
import pytest

from footfall.answers import print_answer
from footfall.charts import bar, sparkline, spread
from footfall_analyzer.questions import Request, ask
from tests.analyzer.questions.scene import configured, event


@pytest.fixture
def workspace(project, store):
    events = [
        *(event("=save\x1b[2J", user, at="2026-03-02") for user in "abcd"),
        *(event("print", user, at="2026-03-03") for user in "ab"),
        event("print", at="2026-03-05"),
    ]
    return configured(project, store, events=events)


def test_the_sql_that_is_shown_gives_the_same_rows(project, workspace):
    options = ["active", "--since", "2026-03-03", "--by", "customer"]
    shown = project.footfall("ask", *options, "--show-sql").stdout
    answer = project.ask(*options)
    assert answer["rows"] == json.loads(project.footfall("sql", shown, "--format", "json").stdout)["rows"]
    assert answer["rows"][0] == {"customer": "acme", "period": "2026-03-03", "users": 2, "customers": 1}
    assert answer["basis"]["customers_reporting"] == 1


def test_csv_is_inert_and_its_basis_goes_beside_it(project, workspace):
    done = project.footfall("ask", "adoption", "--format", "csv")
    assert [row["feature"][:6] for row in csv.DictReader(io.StringIO(done.stdout))] == ["'=save", "print"]
    assert "1 of 1 customer reported" in done.stderr


def test_parquet_keeps_types_and_the_basis(project, workspace):
    table = pyarrow.parquet.read_table(
        io.BytesIO(project.footfall("ask", "active", "--format", "parquet", text=False).stdout)
    )
    assert table.to_pylist()[0] == {"period": date(2026, 3, 2), "users": 4, "customers": 1}
    assert json.loads(table.schema.metadata[b"footfall.basis"])["timezone"] == "UTC"


def test_questions_are_listed_beside_a_faulty_one(project):
    project.write("questions/mine.sql", '/* title = "My own" */ SELECT 1')
    project.write("questions/broken.sql", "SELECT 1")
    done = project.footfall("questions")
    assert all(text in done.stdout for text in ("adoption", "My own", "(needs steps)"))
    assert "broken.sql" in done.stderr
    assert "footfall ask funnel -p steps=EVENTS" in project.footfall("questions", "funnel").stdout
    assert not project.home.exists()


def test_a_missing_parameter_is_bad_usage(project, workspace):
    assert "needs --param event=EVENT" in project.footfall("ask", "breakdown", status=2).stderr


def test_the_terminal_draws_each_shape(workspace, capsys):
    def drawn(question):
        print_answer(ask(workspace, Request(question)))
        return capsys.readouterr().out

    bars = drawn("adoption")
    assert "\x1b" not in bars
    longest, other = (line.count("█") for line in bars.splitlines() if "█" in line)
    assert other == longest * 3 // 4
    assert "users  █▅ ▃  1 to 4" in drawn("active")
    assert "calls      7" in drawn("totals")


def test_a_long_series_is_squeezed_and_a_small_bar_still_shows():
    places = spread(list(range(1000)), 10)
    assert sparkline([(places[at], at) for at in places], 10) == "▁▂▃▄▄▅▆▇▇█"
    assert (bar(0, 10), bar(0.001, 10)) == ("", "▏")
