from datetime import UTC, datetime, timedelta

import pytest

from footfall_analyzer.config import read_config
from footfall_analyzer.erasing import Subject, apply_retention, forget
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.workspace import workspace_on
from tests.analyzer.logs.folder import Logs, opens

WHO = [("acme", "annika"), ("ACME Ltd", "annika"), ("acme", "bo"), ("zeta", "annika")]
LEFT = "SELECT DISTINCT origin FROM event_rows ORDER BY origin"


def events(days_ago):
    time = int((datetime.now(UTC) - timedelta(days=days_ago)).timestamp() * 1e6)
    return [
        Event("view", time, 1, "otlp", customer=customer, user=user, origin=f"{customer}/{user}")
        for customer, user in WHO
    ]


def configured(store, project, text):
    return workspace_on(store, read_config(project.write("footfall.toml", text))).config


@pytest.mark.parametrize(
    ("subject", "left"),
    [
        (Subject("annika", "acme"), ["acme/bo", "zeta/annika"]),
        (Subject("annika"), ["acme/bo"]),
        (Subject(customer="ACME Ltd"), ["zeta/annika"]),
    ],
    ids=["a user at a customer", "a user everywhere", "a customer"],
)
def test_the_forgotten_stay_gone_when_old_events_come_again(any_store, project, subject, left):
    configured(any_store, project, '[customers.known.acme]\naliases = ["ACME Ltd"]')
    old = events(days_ago=3)
    write_events(any_store, old)
    assert forget(any_store, subject) == len(WHO) - len(left)
    write_events(any_store, old + events(days_ago=2))
    assert [origin for (origin,) in any_store.query(LEFT).rows] == left
    write_events(any_store, events(days_ago=-0.01))
    assert len(any_store.query(LEFT).rows) == len(WHO)


def test_a_forgotten_user_leaves_no_trace_in_settings_attributes_or_files(store, project):
    write_events(store, [Event("view", 1, 1, "otlp", customer="acme", user="annika", error="OnlyHersError")])
    ((user, person),) = store.query("SELECT (SELECT user FROM events), person FROM event_rows").rows
    write_events(store, [Event("call", 2, 2, "agent", customer="acme", attributes={"caller": user, "line": "1"})])
    store.insert("setting_rows", ("name", "customer", "person", "value"), [("theme", "acme", person, "dark")])
    assert "Events: 1" in project.footfall("forget", "--user", "annika", "--customer", "acme").stdout
    store.close()
    assert project.sql("SELECT attributes, (SELECT count() FROM setting_rows) FROM events") == [({"line": "1"}, 0)]
    assert not project.holds("OnlyHersError")


def test_a_forgotten_customers_logs_leave_nothing_when_read_again(store, tmp_path):
    logs = Logs(store, tmp_path)
    for customer in ("acme", "zeta"):
        logs.write(f"{customer}/app.log", "a stray line\n" + opens(1))
    forget(store, Subject(customer="acme"))
    logs.ingest()
    for table in ("events", "measurements", "losses"):
        assert set(logs.rows("customer", table)) == {"zeta"}


def test_an_empty_name_erases_nothing(project):
    assert "--user is empty" in project.footfall("forget", "--user", "", "--customer", "acme", status=2).stderr


def test_nothing_expires_unless_a_retention_is_set(any_store, project):
    everything = events(days_ago=4000) + events(days_ago=40) + events(days_ago=20)
    for setting, days in [("", 3), ('retention = "30d"', 1), ("", 3)]:
        write_events(any_store, everything)
        apply_retention(any_store, configured(any_store, project, f"[privacy]\n{setting}"))
        write_events(any_store, everything)
        assert any_store.query("SELECT uniqExact(time) FROM event_rows").rows == [(days,)]


def test_a_name_or_a_key_that_is_not_text_is_refused(project):
    assert "is not UTF-8" in project.footfall("forget", "--customer", "\udcff", status=2).stderr
    project.write(".footfall/key", bytes(range(128, 192)))
    assert "key: the key is not UTF-8" in project.footfall("forget", "--user", "annika", status=2).stderr
