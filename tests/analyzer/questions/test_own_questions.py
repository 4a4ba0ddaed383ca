import io
import json
import re

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footfall_agent.errors import UsageError
from footfall_analyzer.config import Config
from footfall_analyzer.literals import identifier, literal
from footfall_analyzer.questions import Parameter, Request, ask, parse_question, pickers, read_catalogue, sqltext
from footfall_analyzer.questions.parameters import as_typed
from footfall_analyzer.store.readonly import read
from footfall_analyzer.workspace import Workspace
from tests.analyzer.questions import scene
from tests.analyzer.questions.scene import event, rows, shared_workspace
from tests.project import REPOSITORY

SLOW = """\
/*
title = "Calls of {event} slower than {over}"
shape = "value"

[parameters]
event = { type = "event" }
over = { type = "duration", default = "1s" }
*/
-- {braces} in a comment are left alone
SELECT count() AS calls, '{these}' AS too FROM events WHERE name = {event} AND duration_ms > {over};
"""


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    events = [
        event("save", duration_ms=500),
        event("save", "bo", duration_ms=1500),
        event("save", "cy", "bolt", duration_ms=2500),
        *(event("search", user, attributes={"query": "printer"}) for user in "abc"),
        event("search", attributes={"query": "my salary"}),
    ]
    with shared_workspace(tmp_path_factory, "", events) as workspace:
        yield workspace.store


@pytest.fixture
def workspace(project, shared_store):
    return Workspace(Config(project.root / "footfall.toml"), shared_store)


def own(project, name, sql, header=""):
    project.write(f"questions/{name}.sql", f'/*\ntitle = "Mine"\n{header}\n*/\n{sql}')


@pytest.mark.parametrize("saved", [SLOW.encode(), SLOW.replace("\n", "\r\n").encode("utf-8-sig")])
def test_one_file_adds_a_question_with_typed_parameters(project, workspace, saved):
    project.write("questions/slow.sql", saved)
    answer = ask(workspace, Request("slow", {"event": "save"}))
    assert (answer.title, answer.rows) == ("Calls of save slower than 1s", ((2, "{these}"),))
    assert rows(workspace, "slow", "calls", {"event": "save", "over": "2s"}) == [(1,)]
    assert rows(workspace, "slow", "calls", {"event": "save' OR 1 --"}) == [(0,)]


def test_a_question_is_filtered_and_split_without_knowing_it(project, workspace):
    project.write("questions/slow.sql", SLOW)
    parameters = {"event": "save", "over": "1ms"}
    assert rows(workspace, "slow", "calls", parameters, customers=("acme",)) == [(2,)]
    assert rows(workspace, "slow", "calls", parameters, since="2026-04") == [(0,)]
    assert rows(workspace, "slow", "customer calls", parameters, by="customer") == [("acme", 2), ("bolt", 1)]


@pytest.mark.parametrize(
    "sql",
    [
        "select count() as n from `events`",
        "SELECT count() AS n FROM numbers(1) AS one, events",
        "WITH mine AS (SELECT * FROM events) SELECT count() AS n FROM mine",
    ],
)
def test_events_are_filtered_however_they_are_named(project, workspace, sql):
    own(project, "mine", sql)
    assert rows(workspace, "mine", "n", customers=("bolt",)) == [(1,)]


def test_a_question_builds_on_others(project, workspace):
    header = """
        parameters.of = { type = "event", default = "search" }
        uses.all = "adoption"
        uses.terms = { question = "breakdown", parameters = { event = "{of}", attribute = "query" } }
    """
    own(project, "top", "SELECT value, (SELECT count() FROM `all`) AS features FROM terms ORDER BY calls DESC", header)
    own(project, "second", "SELECT count() AS n FROM top", 'uses.top = "top"')
    assert rows(workspace, "top", "value features") == [("printer", 2), ("(other)", 2)]
    assert rows(workspace, "second", "n", by="customer") == [(2,), (0,)]


def test_a_cycle_is_refused_by_name(project, workspace):
    own(project, "egg", "SELECT * FROM hen", 'uses.hen = "hen"')
    own(project, "hen", "SELECT * FROM egg", 'uses.egg = "egg"')
    with pytest.raises(UsageError, match="cycle: egg -> hen -> egg"):
        ask(workspace, Request("egg"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"SELECT 1", "must start with a header"),
        (b'/*\ntitle = "x"\nshape = table\n*/ SELECT 1', "not valid TOML.*line 3"),
        (b'/* titel = "x" */ SELECT 1', "did you mean 'title'"),
        (b'/* title = "x" */ -- nothing', "no query"),
        (b'/* title = "caf\xe9" */ SELECT 1', "line 1 is not UTF-8"),
        (b'/* title = "x" */ SELECT {days}', "does not declare"),
        (b"/* title = 'x'\nparameters.e = { type = 'event' } */ SELECT '{e}'", "inside quotes"),
        (b'/* title = "x"\nparameters.n = { type = "integer", default = "many" } */ SELECT {n}', "not a whole number"),
        (b'/* title = "x"\nparameters.n = { type = "interger" } */ SELECT {n}', "did you mean 'integer'"),
        (b'/* title = "x"\nuses.a = "adoptoin" */ SELECT 1', "did you mean 'adoption'"),
        (b'/* title = "x"\nmeasure = "cals" */ SELECT 1 AS calls', "did you mean 'calls'"),
        (b'/* title = "x"\n*/\nSELECT 1\nFROM events WHERE WHERE 1 2', "line 4"),
        (b'/* title = "x" */ SELECT nmae FROM events', "nmae"),
        (b'/* title = "x" */ DROP TABLE event_rows', "one query"),
        (b'/* title = "x" */ SELECT 1; SELECT 2', "one query"),
        (b"/* title = \"x\" */ SELECT * FROM file('footfall.toml', LineAsString)", "no access to files"),
        (b'/* title = "x" */ SELECT user AS who FROM events', "pseudonyms"),
        (b'/* title = "x" */ SELECT * FROM users', "pseudonyms"),
        (b'/* title = "x" */ SELECT attributes FROM events', "may identify"),
        (b"/* title = \"x\" */ SELECT attributes['query'], count() FROM events GROUP BY 1", "1 value of 'query'"),
    ],
)
def test_a_faulty_file_is_named_and_disturbs_no_other(project, workspace, text, message):
    project.write("questions/faulty.sql", text)
    with pytest.raises(UsageError, match=rf"faulty\.sql: .*{message}"):
        ask(workspace, Request("faulty"))
    assert "adoption" in read_catalogue(workspace.config).questions


def test_any_question_can_apply_the_rule_of_three(project, workspace):
    sql = "SELECT attributes['query'] AS term FROM events GROUP BY 1 HAVING may_show('query', term) ORDER BY 1"
    draft = parse_question(f'/* title = "Terms" */ {sql}', project.root / "terms.sql")
    assert ask(workspace, Request("terms"), draft).rows == (("",), ("printer",))


def test_odd_columns_reach_every_format(project, workspace):
    own(
        project,
        "odd",
        "SELECT [1] AS list, nan AS missing, 18446744073709551615 AS large, toDecimal64(1.5, 2) AS exact",
    )
    answer = ask(workspace, Request("odd"))
    table = pyarrow.parquet.read_table(io.BytesIO(answer.as_parquet()))
    expected = [{"list": "[1]", "missing": None, "large": 2**64 - 1, "exact": 1.5}]
    assert table.to_pylist() == json.loads(answer.as_json())["rows"] == expected


def test_any_text_stays_text(workspace):
    @given(st.text(st.sampled_from("a'\"`\\{}%$-/*;\n\0é ?:")))
    def check(text):
        sql = sqltext.filled(
            f"SELECT {{text}} AS {identifier(f'x{text}'.replace(chr(0), ''))}", {"text": literal(text)}
        )
        assert read(workspace.store, sql).rows == [(text,)]
        assert not sqltext.placeholders(sql)

    check()


@given(st.lists(st.text('ab,"').filter(bool), max_size=5).map(tuple))
def test_a_list_survives_being_typed(items):
    assert Parameter(type="list").value(as_typed(items)) == items


def test_the_manuals_examples_are_questions(project, workspace):
    examples = re.findall(r"```sql\n(.*?)```", (REPOSITORY / "docs/writing-questions.md").read_text(), re.DOTALL)
    answers = [ask(workspace, Request(""), parse_question(text, project.root / "example.sql")) for text in examples]
    assert len(answers) == 4
    assert answers[0].rows == (("save", 3, 3),)


def test_a_split_leaves_no_customer_out_however_many_there_are(project, store, monkeypatch):
    monkeypatch.setattr(pickers, "MAX_CHOICES", 2)
    project.write("questions/mine.sql", '/* title = "Mine" */ SELECT count() AS calls FROM events')
    config = "[customers.known]\na.groups = ['plan/gold']"
    workspace = scene.configured(project, store, config, [event("save", customer=name) for name in "abcd"])
    assert rows(workspace, "mine", "group calls", by="plan") == [("(none)", 3), ("gold", 1)]
