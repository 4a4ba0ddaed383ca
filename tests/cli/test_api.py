from datetime import date, timedelta

import pytest

import footfall
from footfall_agent.errors import UsageError
from footfall_analyzer.events.rows import Event, write_events

DAY = 86_400 * 10**6


def test_the_api_gives_what_the_command_gives(store, project, monkeypatch):
    monkeypatch.chdir(project.root)
    write_events(store, [Event("search", n * DAY, n, "otlp", customer=f"c{n % 2}", user="annika") for n in range(6)])
    store.close()
    answer = footfall.ask("adoption", customers="c1", since=date(1970, 1, 3), home=project.home)
    assert answer.result.records() == project.ask("adoption", "--customer", "c1", "--since", "1970-01-03")["rows"]
    assert answer.result.records()[0]["calls"] == 2
    counted = footfall.sql(
        "SELECT count() FROM events WHERE customer = {name:String}", {"name": "c0"}, home=project.home
    )
    assert counted.rows == [(3,)]
    funnel = footfall.ask("funnel", {"steps": ["search", "search"], "window": timedelta(days=2)}, home=project.home)
    assert [step["users"] for step in funnel.result.records()] == [2, 2]
    assert "period" in footfall.questions()["active"].parameters
    with pytest.raises(UsageError, match="did you mean 'since'"):
        footfall.ask("adoption", snice="30d")


def test_an_item_of_a_list_may_hold_a_comma(project, monkeypatch):
    monkeypatch.chdir(project.root)
    answer = footfall.ask("funnel", {"steps": ["cut, copy", "paste"]}, home=project.home)
    assert answer.request.parameters["steps"] == '"cut, copy",paste'
