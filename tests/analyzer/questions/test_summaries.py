"""A summary is either right or not used."""

import pytest

from footfall_analyzer import summaries
from footfall_analyzer.events.rows import write_events
from footfall_analyzer.events.writer import retract
from tests.analyzer.questions.scene import configured, event, moment, rows


@pytest.fixture
def workspace(project, store):
    events = [event("save", user, at=at) for user in ("ann", "bo") for at in ("2025-12-31 23:00", "2026-01-01 01:00")]
    workspace = configured(project, store, events=events)
    assert summaries.summarise(store, "UTC", min_rows=0) == 2
    return workspace


def usable(store, since=None, until=None, zone="UTC"):
    return list(summaries.usable(store, zone, since and moment(since), until and moment(until)))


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
    found = summaries.usable(store, "UTC", None, None)
    for table in ("summaries", "user_summaries"):
        store.execute(f"TRUNCATE TABLE {table}")
    monkeypatch.setattr(summaries, "usable", lambda *_: found)
    assert rows(workspace, "adoption", "users calls") == [(2, 4)]


def test_many_features_and_months_with_different_lanes(workspace, store):
    write_events(store, [event(f"f{n}", f"user{n % 3}", at="2026-02-02") for n in range(150)])
    summaries.summarise(store, "UTC", min_rows=0)
    write_events(store, [event(f"f{n}", f"user{n % 2}", at="2025-11-02") for n in range(1, 200)])
    summaries.summarise(store, "UTC", min_rows=0)
    assert len(usable(store)) == 4
    expected = {f"f{n}": len({n % 3 if n < 150 else n % 2, n % 2}) for n in range(200)}
    assert dict(rows(workspace, "adoption", "feature users")) == expected | {"save": 2}
