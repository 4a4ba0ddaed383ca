from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footfall_agent.errors import UsageError
from footfall_analyzer.questions import Request, ask
from footfall_analyzer.questions.periods import Period
from footfall_analyzer.store.readonly import read
from tests.analyzer.questions.scene import event, measure, shared_workspace

ZONE = ZoneInfo("Europe/Amsterdam")


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    events = [
        *(event("save", user, at="2026-03-03") for user in "abc"),
        *(event("save", user, "bolt", "2026-02-03") for user in "ab"),
        event("print", at="2026-02-28"),
    ]
    config = '[customers.known]\nacme.groups = ["eu"]\nbolt.groups = ["us"]'
    with shared_workspace(tmp_path_factory, config, events) as workspace:
        yield workspace


def compared(workspace, question, parameters=None, **options):
    answer = ask(workspace, Request(question, parameters or {}, **options))
    assert read(workspace.store, answer.sql).rows == answer.result.rows
    return answer


def test_a_month_is_set_beside_the_one_before(workspace):
    answer = compared(workspace, "adoption", since="2026-03", until="2026-04", compare="previous")
    assert answer.columns[1:3] == ("users (2026-03-01..2026-04-01)", "users (2026-02-01..2026-03-01)")
    assert answer.rows == (("save", 3, 2, 1, 50), ("print", None, 1, None, None))
    assert (answer.basis.customers_reporting, answer.compared_with.customers_reporting) == (1, 2)


@pytest.mark.parametrize(
    "sides", [{"customers": ("acme",), "compare": "customer=bolt"}, {"groups": ("eu",), "compare": "group=us"}]
)
def test_customers_and_groups_are_compared_by_any_measure(workspace, sides):
    assert compared(workspace, "totals", measure="calls", **sides).rows == ((4, 2, 2, 100),)


def test_two_series_start_together(workspace):
    answer = compared(workspace, "active", since="2026-03", until="2026-04", compare="2026-02..2026-03")
    assert answer.rows == (("2026-03-03", 3, 2, 1, 50), ("2026-03-28", None, 1, None, None))


def test_a_list_is_compared_by_what_is_on_it(workspace):
    measure(workspace.store, "print", "export")
    answer = compared(workspace, "unused", since="2026-03", until="2026-04", compare="previous")
    assert [row[:3] for row in answer.rows] == [("export", 1, 1), ("print", 1, None)]


def test_a_split_is_compared_segment_by_segment(workspace):
    answer = compared(workspace, "totals", since="2026-03", compare="..2026-03", by="customer")
    assert answer.rows == (("acme", 3, 1, 2, 200), ("bolt", None, 2, None, None))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"compare": "previous"}, "give --since"),
        ({"compare": "bolt"}, "customer=NAME"),
        ({"compare": "all"}, "are the same"),
        ({"compare": "group=usa"}, "did you mean 'us'"),
        ({"measure": "cals"}, "did you mean 'calls'"),
        ({"since": "02/03/2026"}, "is not a date such as"),
        ({"since": "0001-01-01"}, "between the years"),
        ({"since": "2026-03", "until": "2026-02"}, "the period is empty"),
        ({"customers": ("\udcff",)}, "is not UTF-8"),
        ({"timezone": "../etc"}, "is not a time zone"),
        ({"parameters": {"x": "1"}}, "has no parameter 'x'"),
    ],
)
def test_a_wrong_request_is_explained(workspace, options, message):
    with pytest.raises(UsageError, match=message):
        ask(workspace, Request("adoption", **options))


def test_days_ago_start_at_local_midnight():
    since = Period.parse("7d", "", ZONE).since
    assert (since.date(), since.hour) == (datetime.now(ZONE).date() - timedelta(days=7), 0)


def test_an_open_period_is_set_against_one_that_also_starts_at_midnight():
    period = Period.parse("7d", "", ZONE)
    previous = period.previous()
    assert period.since - previous.since == timedelta(days=8)
    assert timedelta(0) < period.since - previous.until <= timedelta(days=1)


def test_an_offset_overrides_the_zone():
    assert Period.parse("2026-03-02T10:00Z", "", ZONE).since == datetime(2026, 3, 2, 10, tzinfo=UTC)


@given(st.text("0123456789-:.T Zdhyw+", max_size=26))
def test_any_text_is_a_moment_or_is_refused(text):
    try:
        period = Period.parse(text, "", ZONE)
    except UsageError as error:
        assert repr(text) in str(error)  # noqa: PT017
    else:
        assert not text or period.since.tzinfo is ZONE
