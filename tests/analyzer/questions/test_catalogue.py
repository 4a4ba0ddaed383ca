"""Every built-in question on events, against figures from the simulation's own record."""

from collections import Counter
from datetime import datetime

import msgspec
import pytest

from footfall_analyzer.questions import Answer, Request, ask, read_catalogue
from footfall_analyzer.store import Store
from footfall_analyzer.store.readonly import read
from footfall_analyzer.summaries import summarise
from tests.analyzer.questions.figures import CASES, ZONE, Segment, grouped
from tests.analyzer.questions.simulation import RECORD, REGION, fill
from tests.project import Project

SCOPES = {
    "pooled": {"by": "none"},
    "by region, in a period": {"by": "region", "since": "2026-01-20", "until": "2026-04-10"},
    "by customer, in a group": {"by": "customer", "groups": ("north",), "customers": ("dune",)},
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Whole months are read from summaries, and the SQL that is shown reads their events."""
    project = Project(tmp_path_factory.mktemp("simulation"))
    with Store(project.home) as store:
        workspace = fill(project, store)
        assert summarise(store, ZONE.key, min_rows=0) == 4
        yield workspace


def expected(figures, by, since=None, until=None, groups=(), customers=()):
    since, until = (text and datetime.fromisoformat(text).replace(tzinfo=ZONE) for text in (since, until))
    scope = [
        action
        for action in RECORD
        if (not since or since <= action.time < until)
        and (not groups or REGION[action.customer] in groups or action.customer in customers)
    ]
    split = {"none": lambda _: (), "customer": lambda each: (each.customer,)}
    segments = grouped(scope, split.get(by, lambda each: (REGION[each.customer],)))
    return Counter((*name, *row) for name, those in segments.items() for row in figures(Segment(those, scope, until)))


def check(workspace, case, scope):
    question, columns, parameters, figures = CASES[case]
    answer = ask(workspace, Request(question, parameters, **scope))
    columns = [*filter(None, [answer.layout.split]), *columns]
    rows = Counter(tuple(record[column] for column in columns) for record in answer.result.records())
    assert rows == expected(figures, **scope)
    return answer


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("case", CASES)
def test_question_agrees_with_the_record_and_with_its_own_sql(workspace, case, scope):
    answer = check(workspace, case, SCOPES[scope])
    assert read(workspace.store, answer.sql).rows == answer.result.rows
    assert "summaries" not in answer.sql
    assert msgspec.json.decode(msgspec.json.encode(answer), type=Answer) == answer


def test_every_question_on_events_has_figures(workspace):
    questions = read_catalogue(workspace.config).questions.values()
    on_events = {each.name for each in questions if each.topic not in {"Intervals", "Settings"}}
    assert on_events <= {question for question, *_ in CASES.values()}


def test_no_answer_has_a_pseudonym(workspace):
    pseudonyms = read(workspace.store, "SELECT DISTINCT user, toString(user_id) FROM events WHERE user != ''").rows
    for question, _, parameters, _ in CASES.values():
        text = ask(workspace, Request(question, parameters, customers=("dune",))).as_json().decode()
        assert not any(user in text or number in text for user, number in pseudonyms)
