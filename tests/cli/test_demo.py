import os
import shutil

import pytest

from footfall.demo.folder import prepare
from footfall_agent.errors import UsageError
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.store import Store
from tests.project import FOOTFALL, Project


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo's folder, after a run beside a home with real data."""
    outside = Project(tmp_path_factory.mktemp("demo"))
    with Store(outside.home) as store:
        write_events(store, [Event("real", 1, 1, "otlp", service="shop")])
    done = outside.footfall("demo", env=outside.env | {"FOOTFALL_CLICKHOUSE_URL": "http://127.0.0.1:1", "PATH": "/bin"})
    assert f"export PATH={os.path.dirname(FOOTFALL)}:" in done.stdout
    assert "simulated" in done.stdout
    assert "unset FOOTFALL_CLICKHOUSE_URL FOOTFALL_HOME" in done.stdout
    assert outside.sql("SELECT name FROM events") == [("real",)]
    return Project(outside.root / "footfall-demo")


def test_the_demo_s_folder_answers_from_every_source(demo):
    assert demo.sql("SELECT DISTINCT source FROM events ORDER BY 1") == [("agent",), ("browser",), ("log",)]
    assert "card.merge" in [row["feature"] for row in demo.ask("unused")["rows"]]
    assert demo.sql("SELECT count() FROM losses FINAL WHERE count > 0") == [(0,)]
    assert not demo.holds("operator1")
    demo.footfall("check")


def test_a_home_is_used_again_only_while_it_holds_nothing_but_the_demo(tmp_path, monkeypatch):
    home, folder = tmp_path / "home", tmp_path / "demo"
    monkeypatch.setenv("FOOTFALL_HOME", str(home))
    for service, expected, left in [("helpdesk-demo", home, 0), ("shop", folder / ".footfall", 1)]:
        with Store(home) as store:
            write_events(store, [Event("view", 1, 1, "otlp", service=service)])
        assert prepare(folder) == expected
        with Store(home) as store:
            assert store.query("SELECT count() FROM events").rows == [(left,)]
    shutil.move(home, folder / ".footfall")
    monkeypatch.delenv("FOOTFALL_HOME")
    with pytest.raises(UsageError, match="not the demo's"):
        prepare(folder)


def test_somebody_s_own_folder_is_left_alone(project):
    project.write("footfall-demo/footfall.toml", "# mine")
    assert "--folder" in project.footfall("demo", status=2).stderr
    assert (project.root / "footfall-demo/footfall.toml").read_text() == "# mine"
