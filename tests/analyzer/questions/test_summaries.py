"""A summary is either right or not used."""

import random
from datetime import timedelta
from pathlib import Path

import pytest

from footfall_analyzer import summaries
from footfall_analyzer.erasing import Subject, forget
from footfall_analyzer.events.rows import write_events
from footfall_analyzer.events.writer import retract
from footfall_analyzer.questions import Request, ask, parse_question
from footfall_analyzer.store.merging import merge_months
from footfall_analyzer.store.readonly import read
from footfall_analyzer.summaries.months import Span
from tests.analyzer.questions.scene import configured, event, moment, rows

SPANS = parse_question(
    """/* title = "First and last" */
    SELECT name, customer, toString(first), toString(last) FROM (
        SELECT name, customer, first, last FROM usage UNION ALL SELECT '', customer, first, last FROM users
    ) ORDER BY ALL""",
    Path("spans.sql"),
)
FEATURE = '[[feature]]\nname = "save"\nevents = ["saved"]\nprefer = ["agent", "log"]\nwithin = "10m"\n'
DIRECTORY = '[customers]\nstaff = ["user0"]\n[customers.known.acme]\naliases = ["acme-inc"]\n'


@pytest.fixture
def workspace(project, store):
    events = [event("save", user, at=at) for user in ("ann", "bo") for at in ("2025-12-31 23:00", "2026-01-01 01:00")]
    workspace = configured(project, store, events=events)
    assert summaries.summarise(store, "UTC", min_rows=0) == 2
    return workspace


def covered(store, since="2000-01-01", until="2100-01-01", zone="UTC"):
    return summaries.cover(store, zone).within(Span(moment(since), moment(until)))


def usable(store, *period, **zone):
    return [month.since.year * 100 + month.since.month for month in covered(store, *period, **zone).months]


def days(store, *period, **zone):
    return [f"{day.since:%d %H:%M}" for day in covered(store, *period, **zone).days]


def assert_same_as_from_events(workspace, **options):
    for question in ("totals", "active", "adoption", "who-would-miss", "spans"):
        parameters = {"events": "save"} if question == "who-would-miss" else {}
        answer = ask(workspace, Request(question, parameters, **options), SPANS if question == "spans" else None)
        assert answer.result.rows == read(workspace.store, answer.sql).rows, (question, options)


def test_only_whole_months_in_the_same_zone_are_used(workspace, store):
    assert summaries.summarise(store, "UTC", min_rows=0) == 0
    assert usable(store) == [202512, 202601]
    assert usable(store, "2025-12-01", "2026-01-31") == [202512]
    assert usable(store, "2025-12-02") == [202601]
    assert usable(store, zone="Asia/Tokyo") == []


def test_a_late_or_retracted_event_counts_at_once(workspace, store):
    write_events(store, [event("save", "cy", at="2025-12-05")])
    assert usable(store) == [202601]
    assert rows(workspace, "adoption", "users calls") == [(3, 5)]
    retract(store, "time >= '2026-01-01'", {})
    assert rows(workspace, "adoption", "users calls") == [(3, 3)]


def test_an_edit_to_the_configuration_counts_at_once(workspace, project, store):
    assert rows(configured(project, store, '[customers]\nstaff = ["bo"]'), "adoption", "users calls") == [(1, 2)]


def test_a_summary_that_is_dropped_while_it_is_read_is_not_believed(workspace, store, monkeypatch):
    found = summaries.cover(store, "UTC")
    for table in ("summaries", "user_summaries", "user_day_summaries"):
        store.execute(f"TRUNCATE TABLE {table}")
    monkeypatch.setattr(summaries, "cover", lambda *_: found)
    assert rows(workspace, "totals", "users", since="2025-12-31", until="2026-01-02") == [(2,)]
    assert rows(workspace, "adoption", "users calls") == [(2, 4)]


def test_many_features_and_months_with_different_lanes(workspace, store):
    write_events(store, [event(f"f{n}", f"user{n % 3}", at="2026-02-02") for n in range(150)])
    summaries.summarise(store, "UTC", min_rows=0)
    write_events(store, [event(f"f{n}", f"user{n % 2}", at="2025-11-02") for n in range(1, 200)])
    summaries.summarise(store, "UTC", min_rows=0)
    assert len(usable(store)) == 4
    expected = {f"f{n}": len({n % 3 if n < 150 else n % 2, n % 2}) for n in range(200)}
    assert dict(rows(workspace, "adoption", "feature users")) == expected | {"save": 2}


def test_days_serve_part_of_a_month_and_only_a_changed_one_is_lost(workspace, store):
    period = "2025-12-28 09:00", "2026-01-02 09:00"
    assert days(store, *period) == ["29 00:00", "30 00:00", "31 00:00", "01 00:00"]
    write_events(store, [event("save", "cy", at="2025-12-30 23:59:59.999999")])
    assert days(store, *period) == ["29 00:00", "31 00:00", "01 00:00"]
    assert rows(workspace, "totals", "users calls", since="2025-12-29") == [(3, 5)]

    merge_months(store, everything=True)
    assert days(store, *period) == []
    summaries.summarise(store, "UTC", min_rows=0)
    assert len(days(store, *period)) == 4


def test_days_are_local_and_end_where_a_month_does(workspace, store):
    summaries.summarise(store, "Asia/Kolkata", min_rows=0)
    assert days(store, "2025-12-30", "2026-01-02", zone="Asia/Kolkata") == ["30 18:30", "31 18:30", "01 00:00"]


def test_a_day_that_changed_before_it_was_summarised_stays_right_when_the_change_is_erased(workspace, store):
    write_events(store, [event("save", "cy", at="2025-12-05")])
    store.execute("TRUNCATE TABLE summaries")
    summaries.summarise(store, "UTC", min_rows=0)
    forget(store, Subject("cy"))
    assert rows(workspace, "totals", "users calls", since="2025-12-02") == [(2, 4)]


@pytest.mark.parametrize("period", [{}, {"since": "2025-12-20"}])
def test_a_better_source_in_the_next_month_counts_at_once(project, store, period):
    events = [event("saved", at="2025-12-31 23:58", source="log"), event("open", at="2026-01-20")]
    workspace = configured(project, store, FEATURE, [*events, event("open", at="2026-01-21")])
    summaries.summarise(store, "UTC", min_rows=0)
    write_events(store, [event("save", at="2026-01-01 00:01")])
    assert rows(workspace, "totals", "calls", until="2026-01-01", **period) == []


@pytest.mark.parametrize(
    ("zone", "config"),
    [("UTC", ""), ("America/Havana", DIRECTORY), ("Asia/Kolkata", FEATURE + DIRECTORY)],
    ids=["plain", "clocks change at midnight", "a feature"],
)
def test_no_change_to_the_store_lets_a_summary_change_an_answer(project, store, zone, config):
    chance = random.Random(zone)

    def some_time():
        return str(moment("2026-02-20") + timedelta(minutes=30 * chance.randrange(48 * 22)))[:16]

    def some_events(count):
        kinds = [("save", "agent"), ("saved", "log"), ("open", "agent"), ("close", "agent")]
        users, customers = ["", *(f"user{n}" for n in range(9))], ["acme", "acme-inc", "birch", ""]
        return [
            event(name, chance.choice(users), chance.choice(customers), some_time(), source)
            for name, source in chance.choices(kinds, k=count)
        ]

    first = some_events(400)
    workspace = configured(project, store, f'[answers]\ntimezone = "{zone}"\n{config}', first)
    changes = [
        lambda: None,
        lambda: write_events(store, [*some_events(3), *first[:2]]),
        lambda: retract(store, "id IN {ids:Array(UInt64)}", {"ids": [each.id for each in first[5:8]]}),
        lambda: write_events(store, first[5:6]),
        lambda: forget(store, Subject("user3")),
        lambda: merge_months(store, everything=True),
    ]
    for change in changes:
        summaries.summarise(store, zone, min_rows=0)
        assert days(store, "2026-02-20", "2026-03-14", zone=zone)
        change()
        assert_same_as_from_events(workspace, by="customer")
        assert_same_as_from_events(workspace, since=some_time().replace("03-", "02-", 1), until="2026-03-12")
