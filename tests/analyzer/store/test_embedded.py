import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.store import Store
from tests.project import Project

HOLD = (
    "import sys; from footfall_analyzer.store import open_store; s = open_store(); print(flush=True); sys.stdin.read()"
)


def test_commands_started_together_on_a_new_home_all_succeed(project):
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(project.sql, ["SELECT count() FROM events"] * 5)) == [[(0,)]] * 5


@pytest.mark.parametrize("folder", ["home", "deep/" * 30 + "home"], ids=["short path", "long path"])
def test_a_borrower_takes_over_when_the_holder_is_killed(tmp_path, folder):
    (tmp_path / folder).mkdir(parents=True)
    project = Project(tmp_path / folder)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD], env=project.env, **pipes) as holder:
        holder.stdout.readline()
        with Store(project.home) as store:
            assert not store.is_local
            write_events(store, [Event("borrowed", 1, 1, "otlp", user="annika")])
            holder.kill()
            holder.wait()
            write_events(store, [Event("held", 2, 2, "otlp", user="annika")])
            assert store.is_local
            assert project.sql("SELECT count(), uniqExact(user) FROM events") == [(2, 1)]


def test_other_users_cannot_enter_the_store(store):
    assert (store.home / "store").stat().st_mode & 0o077 == 0


def test_a_store_from_a_later_release_is_refused(store, project):
    store.execute("INSERT INTO migrations (number) VALUES (9999)")
    store.close()
    assert "later Footfall" in project.footfall("sql", "SELECT 1", status=1).stderr


def test_a_migration_that_was_cut_short_runs_again(store, project):
    write_events(store, [Event("kept", 1, 1, "otlp")])
    store.execute("TRUNCATE TABLE migrations")
    store.close()
    assert project.sql("SELECT name FROM events") == [("kept",)]


def test_the_engine_leaves_no_signal_blocked_for_later_children(store):
    store.insert("erasures", ("customer",), [("acme",)])
    assert store.query("SELECT customer FROM erasures").rows == [("acme",)]
    assert signal.pthread_sigmask(signal.SIG_BLOCK, []) == set()
