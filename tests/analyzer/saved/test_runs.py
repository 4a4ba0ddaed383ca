import json

import pytest

from footfall_agent.errors import UsageError
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.questions import Request
from footfall_analyzer.saved import compare_runs, list_runs, open_run, save
from tests.analyzer.databases.vendor import configured

NOON = 1_772_452_800_000_000


def happen(store, *names, customer="acme", day=0):
    time = NOON + day * 86_400_000_000
    write_events(store, [Event(name, time, id, "log", customer=customer, user="ann") for id, name in enumerate(names)])


def test_a_run_reopens_as_it_was_whatever_came_later(project, any_store):
    workspace = configured(project, any_store, "")
    happen(any_store, "search", "search", "print")
    saved = [save(workspace, Request("adoption", by="customer")), save(workspace, Request("active"))]
    happen(any_store, "search", day=1)
    assert [open_run(any_store, run.id) for run, _ in saved] == saved
    assert [(run.request.question, run.rows) for run in list_runs(any_store)] == [("active", 1), ("adoption", 2)]
    assert [run.request.parameters for run in list_runs(any_store, question="active")] == [{"period": "day"}]


def test_two_runs_are_compared_row_by_row(project, store):
    workspace = configured(project, store, "")
    happen(store, "search", "search", "print")
    before, _ = save(workspace, Request("adoption"))
    happen(store, "search", "search", "search", "export", day=1)
    after, _ = save(workspace, Request("adoption", since="2026-03-03"))
    compared = compare_runs(store, after.id, before.id, "calls")
    assert compared.columns == (
        "feature",
        f"calls ({after.id})",
        f"calls ({before.id})",
        "difference",
        "change_percent",
    )
    assert sorted(compared.rows) == [
        ("export", 1, None, None, None),
        ("print", None, 1, None, None),
        ("search", 3, 2, 1, 50),
    ]
    assert compared.basis.since.startswith("2026-03-03")
    assert compared.compared_with.since is None

    empty, _ = save(workspace, Request("adoption", since="2030"))
    assert sorted(compare_runs(store, empty.id, before.id, "calls").rows) == [
        ("print", None, 1, None, None),
        ("search", None, 2, None, None),
    ]
    unlike, _ = save(workspace, Request("active"))
    with pytest.raises(UsageError, match="their rows are by period and by feature"):
        compare_runs(store, unlike.id, before.id)
    with pytest.raises(UsageError, match="did you mean 'calls'"):
        compare_runs(store, after.id, before.id, "cals")


def test_the_commands_save_list_reopen_and_compare(project, store):
    happen(store, "search")
    asked = [project.footfall("ask", "active", "--customer", "acme", "--save", "--format", "json") for _ in range(2)]
    ids = [done.stderr.removeprefix("Saved as ").strip(".\n") for done in asked]
    project.footfall("ask", "breakdown", "--save", status=2)
    failed, _, first = json.loads(project.footfall("runs", "--format", "json").stdout)["rows"]
    assert (first["id"], first["status"], first["options"]) == (ids[0], "ok", "--param period=day --customer acme")
    assert "needs --param event" in project.footfall("runs", failed["id"], status=1).stderr
    assert project.footfall("runs", ids[0], "--format", "json").stdout == asked[0].stdout
    assert "difference" in project.footfall("runs", ids[0], "--compare", ids[1]).stdout
    assert "there is no run 'abc'" in project.footfall("runs", "abc", status=2).stderr


def test_a_forgotten_customer_leaves_saved_runs(project, store):
    workspace = configured(project, store, "")
    happen(store, "search")
    happen(store, "search", customer="bolt")
    split, _ = save(workspace, Request("adoption", by="customer"))
    save(workspace, Request("adoption", customers=("acme",)))
    project.footfall("forget", "--customer", "acme", "--yes")
    assert list_runs(store) == [split]
    assert [row[0] for row in open_run(store, split.id)[1].rows] == ["bolt"]


def test_a_request_that_is_not_text_is_refused_and_not_kept(project, store):
    with pytest.raises(UsageError, match="not UTF-8"):
        save(configured(project, store, ""), Request("adoption", customers=("caf\udce9",)))
    assert list_runs(store) == []
