"""`footfall run`, and the start by environment variables."""

import glob
import os
import shutil
import subprocess
import sys

import pytest

from tests.agent.hosting import EVERYTHING, as_root
from tests.project import FOOTFALL

WORK = "def work(): pass"


def test_the_entries_that_are_valid_work_beside_those_that_are_not(host):
    done = host.run(EVERYTHING + '[[pointcut]]\ntraget = "a:b"\n[[context]]\n', WORK, "app.work(); print('up')")
    assert done.stdout == "up\n"
    assert len(done.stderr.splitlines()) == 1
    assert "(and 1 more" in done.stderr
    assert host.counts() == {"app:work": 1}
    assert host.losses() == {"pointcuts.toml has problems: run `footfall check`": 1}


def test_a_service_starts_without_a_file_or_a_home(project):
    project.write("file", "")
    for home in (project.home, project.root / "file/home"):
        project.env["FOOTFALL_HOME"] = str(home)
        done = project.footfall("run", "--", sys.executable, "-c", "print('up')")
        assert (done.stdout, len(done.stderr.splitlines())) == ("up\n", 1)
        project.write("pointcuts.toml", EVERYTHING)


def test_a_service_starts_when_the_warning_cannot_be_written(project):
    with open("/dev/full", "w") as full:
        done = project.footfall("run", "--", "echo", "up", capture_output=False, stdout=subprocess.PIPE, stderr=full)
    assert done.stdout == "up\n"


def test_a_service_starts_in_a_folder_that_was_removed(project):
    done = project.call("sh", "-c", f"mkdir gone && cd gone && rmdir ../gone && exec {FOOTFALL} run -- echo up")
    assert (done.stdout, len(done.stderr.splitlines())) == ("up\n", 1)


@pytest.mark.parametrize("key", [bytes(65), b"\xff" * 65, b"short"], ids=["zeroed", "binary", "short"])
def test_a_service_starts_with_a_damaged_key(host, key):
    host.project.write(".footfall/key", key)
    assert "key: the key " in host.run(EVERYTHING, WORK, "app.work()").stderr
    assert host.counts() == {"app:work": 1}


@as_root
def test_root_passes_the_key_on_when_the_variable_is_empty(host):
    host.project.env["FOOTFALL_KEY"] = ""
    done = host.run(EVERYTHING, "", "import os; print(os.environ['FOOTFALL_KEY'])")
    assert done.stdout == (host.project.home / "key").read_text()


def test_an_edit_takes_effect_at_the_next_start(host):
    for name in ("one", "two"):
        host.run(f'{EVERYTHING}name = "{name}"', WORK, "app.work()")
    assert host.counts() == {"one": 1, "two": 1}


def test_the_command_takes_the_place_of_run(project):
    project.write("pointcuts.toml", EVERYTHING)
    script = "echo $$; trap; yes | head -1; exit 7"
    with project.start("run", "sh", "-c", script, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as shell:
        assert shell.communicate() == (f"{shell.pid}\ny\n", "")
    assert shell.returncode == 7
    assert "no-such-command" in project.footfall("run", "--", "no-such-command", status=127).stderr
    assert "the command is empty" in project.footfall("run", "--", "", status=2).stderr
    project.footfall("run", "--", status=2)


def test_variables_alone_start_it_for_children_in_other_folders(host):
    main = """
        import os, subprocess, sys
        subprocess.run([sys.executable, os.path.abspath("app.py")], cwd="/")
    """
    host.prepare(f'[agent]\nservice = "shop"\ncustomer = "acme"\n{EVERYTHING}', f"{WORK}\nwork()", main)
    host.project.env |= {"FOOTFALL_AGENT": "1", "FOOTFALL_HOME": ".footfall", "FOOTFALL_CUSTOMER": "zeta"}
    host.project.call(sys.executable, "main.py")
    assert host.actors("app:work") == [("", "zeta")] * 2
    assert {chunk.process.service for chunk in host.chunks()} == {"shop"}


def older_python():
    installed = glob.glob(os.path.expanduser("~/.pyenv/versions/3.1[0-3].*/bin/python"))
    return next(
        filter(None, [*sorted(installed), *(shutil.which(f"python3.{n}", path="/usr/bin") for n in range(14))]), None
    )


@pytest.mark.skipif(not older_python(), reason="no older Python is installed")
def test_an_older_python_runs_undisturbed_and_that_is_reported(host):
    done = host.run(EVERYTHING, WORK, "app.work(); print('up')", python=older_python())
    assert (done.stdout, done.stderr) == ("up\n", "")
    (reason,) = host.losses()
    assert "the agent stayed off: Python 3." in reason
    assert not host.features()
