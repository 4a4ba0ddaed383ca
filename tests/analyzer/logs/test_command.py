import gzip
import os
import pty
import subprocess
from contextlib import suppress

import pytest

from footfall_analyzer.config import read_config
from footfall_analyzer.logs.check import check_logs
from footfall_analyzer.logs.following import follow
from footfall_analyzer.logs.selection import EVERYTHING
from tests.analyzer.logs.folder import RULES, Logs, line, opens, table
from tests.waiting import eventually


@pytest.fixture
def logs(project, store):
    return Logs(store, project.root)


def test_every_kind_of_store_follows_rotation_and_a_changed_rule(project, any_store):
    logs = Logs(any_store, project.root)
    logs.write("app.log", line("opened tab 0", "99:00:00") + opens(*range(1, 2000)) + opens(2)[:-1])
    logs.ingest()
    logs.append("app.log", "000\n").rename(logs.path("app.log.1"))
    assert logs.tabs() == list(range(1, 2001))
    assert logs.rows("DISTINCT splitByChar(':', origin)[1]") == ["logs/acme/app.log.1"]
    logs.configure(rules="[[log.event]]\nname = 'seventh'\npattern = 'tab 7$'")
    logs.ingest()
    assert logs.rows("name") == logs.rows("feature", "measurements FINAL") == ["seventh"]
    assert logs.losses() == []


@pytest.mark.parametrize("any_store", ["server"], indirect=True)
def test_a_server_follows_a_changed_rule_over_thousands_of_files(project, any_store):
    logs = Logs(any_store, project.root)
    for tab in range(7000):
        logs.write(f"{tab}.log", opens(tab))
    logs.ingest()
    logs.configure(rules="[[log.event]]\nname = 'seventh'\npattern = 'tab 7$'")
    logs.ingest()
    assert logs.rows("name") == logs.rows("DISTINCT feature", "measurements FINAL") == ["seventh"]


def test_the_summary_counts_by_file_and_problems_go_to_standard_error(project):
    project.write("footfall.toml", table())
    project.write("logs/acme/app.log", opens(1) + line("idle") + line("opened tab 2", "99:00:00", "annika"))
    done = project.footfall("ingest")
    assert done.stdout.splitlines() == [
        "file               customer  records  events  rejected  skipped",
        "logs/acme/app.log  acme            2       1         1        1",
    ]
    assert done.stderr == "footfall: logs/acme/app.log:3: rejected: unreadable timestamp\n"
    project.write("logs/acme/other.log", "annika opened tab 2\n")
    done = project.footfall("ingest", status=1)
    assert "other.log: no line matches" in done.stderr
    assert not project.holds("annika")


def test_a_terminal_shows_a_progress_bar(project, logs):
    logs.write("app.log", opens(1))
    terminal, far_end = pty.openpty()
    project.env["TERM"] = "xterm"
    with project.start("ingest", stdout=subprocess.DEVNULL, stderr=far_end):
        os.close(far_end)
        shown = b""
        with suppress(OSError), open(terminal, "rb", buffering=0) as screen:
            while more := screen.read(1000):
                shown += more
    assert b"Reading logs" in shown


def test_standard_input_counts_once_beside_its_file_and_for_each_customer(project, logs):
    logs.write("app.log", opens(1, 2))
    logs.ingest()
    assert "--customer" in project.footfall("ingest", "-", input="", status=2).stderr
    for customer in ("acme", "birch", "cedar"):
        project.footfall(
            "ingest", "--customer", customer, "-", input=gzip.compress(opens(1, 2, 3).encode()), text=False
        )
    assert logs.tabs() == [1, 1, 1, 2, 2, 2, 3, 3, 3]


def test_options_select_a_period_and_refuse_unknown_names(project, logs):
    logs.write("app.log", opens(1, 61, 121))
    project.footfall("ingest", "--event", "open", "--since", "2026-03-02T09:01", "--until", "2026-03-02T09:02")
    assert logs.rows("attributes['tab']") == ["61"]
    assert "did you mean 'open'" in project.footfall("ingest", "--event", "opne", status=2).stderr


def test_two_runs_at_once_both_succeed_and_count_once(project):
    project.write("footfall.toml", table())
    project.write("logs/acme/app.log", opens(*range(5000)))
    runs = [project.start("ingest", stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert project.sql("SELECT count(), uniqExact(origin) FROM events") == [(5000, 5000)]


def test_a_run_that_is_killed_is_completed_by_the_next(project, logs):
    for number in range(4):
        logs.write(f"{number}.log", opens(number) * 60_000)
    with project.start("ingest") as run:
        eventually(lambda: logs.store.query("SELECT 1 FROM log_streams").rows)
        run.kill()
    logs.ingest()
    assert logs.rows("count()") == [240_000]


def test_following_keeps_up_through_rotation_while_others_query(project, logs):
    logs.write("app.log", opens(1))
    with project.start("ingest", "--follow", stdout=subprocess.PIPE) as run:
        try:
            assert any(text.startswith(b"Following") for text in run.stdout)
            logs.append("app.log", opens(2)).rename(logs.path("app.log.1"))
            logs.write("app.log", opens(3))
            eventually(lambda: logs.rows("attributes['tab']") == ["1", "2", "3"])
        finally:
            run.terminate()
    assert run.returncode == 0


def test_following_outlasts_a_mistake_in_the_privacy_table(logs):
    logs.write("app.log", opens(1))
    warnings = []
    runs = follow(logs.store, logs.config, EVERYTHING, (), warnings.append)
    logs.configure(rules=RULES + "[privacy]\nsave = ['tab']")
    next(runs), next(runs)
    assert logs.rows("attributes['tab']") == ["1"]
    assert ["did you mean 'safe'" in warning for warning in warnings] == [True]


def test_samples_are_checked_in_the_engine(project):
    def rule(name, sample):
        return f"[[log.event]]\nname = '{name}'\npattern = 'opened'\nsample = '{sample.rstrip()}'\n"

    rules = rule("a", opens(1)) + rule("b", line("closed")) + rule("c", "opened") + rule("d", line("opened", "9"))
    problems = check_logs(read_config(project.write("footfall.toml", table(rules=rules))))
    assert [(problem.partition(":")[0], problem.rpartition("' ")[2]) for problem in problems] == [
        ("log 'app', event 'b'", "is a record, but the rule does not match it"),
        ("log 'app', event 'c'", "is rejected: not in the log's format"),
        ("log 'app', event 'd'", "is rejected: unreadable timestamp"),
    ]
