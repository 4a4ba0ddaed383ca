"""`footfall attach` and `detach`, on processes that these tests start."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from footfall import live
from tests.agent.hosting import as_root
from tests.project import FOOTFALL

APP = "import functools\ndef one(): pass\ndef two(): pass\ndef unused(): pass\ncached = functools.cache(int)"
MAIN = """
    import select, sys
    print(flush=True)
    while not select.select([0], [], [], 0.01)[0] or (line := input()) != "exit":
        if "line" in globals():
            print(eval(line), flush=True)
            del line
"""
CALL_ALL = "app.one(), app.two(), app.cached()"


def pointcut(target, more=""):
    return f"[[pointcut]]\ntarget = {target!r}\n{more}\n"


@contextmanager
def running(host, *prefix):
    """Gives a process's id, and a function that evaluates an expression there."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    project = host.project
    with subprocess.Popen([*prefix, sys.executable, "main.py"], cwd=project.root, env=project.env, **pipes) as process:

        def evaluate(expression):
            print(expression, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        try:
            process.stdout.readline()
            yield process.pid, evaluate
        finally:
            assert process.communicate("exit\n") == ("", "")


@pytest.fixture(autouse=True)
def _may_trace():
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    if scope.exists() and scope.read_text() != "0\n" and as_root.args[0]:
        pytest.skip("this account may not trace a process that is not its child")


@pytest.mark.parametrize("prefix", [(), (FOOTFALL, "run", "--")], ids=["bare", "under the agent"])
def test_attach_applies_replaces_and_detach_removes(host, prefix):
    host.prepare(pointcut("app:nothing"), APP, MAIN)
    project = host.project
    with running(host, *prefix) as (pid, evaluate):
        evaluate(CALL_ALL)
        project.write("pointcuts.toml", pointcut(["app:one", "app:unused"]) + pointcut("app:cached", 'on = "call"'))
        assert project.footfall("attach", pid).stdout == f"process {pid} attached\n"
        evaluate(CALL_ALL)
        assert host.counts() == {"app:one": 1, "app:cached": 1}
        assert host.features() == {"app:one", "app:cached", "app:unused"}

        project.write("pointcuts.toml", "[[pointcut]]")
        project.footfall("attach", pid, status=2)
        project.write("pointcuts.toml", pointcut("app:two"))
        project.footfall("attach", pid)
        evaluate(CALL_ALL)
        assert host.counts() == {"app:one": 1, "app:cached": 1, "app:two": 1}

        assert "detached" in project.footfall("detach", pid).stdout
        evaluate(CALL_ALL)
        assert host.counts().total() == 3
        assert evaluate("{sys.monitoring.get_tool(n) for n in range(6)}") == "{None}"
        assert (
            evaluate("type(app.cached).__name__, [n for n in sys.modules if 'footfall' in n]")
            == "('_lru_cache_wrapper', [])"
        )
        assert host.spool.size() == 0
        assert "had no agent" in project.footfall("detach", pid).stdout


def test_a_process_that_is_blocked_gets_the_change_when_it_wakes(host, monkeypatch, tmp_path):
    host.prepare(
        pointcut("app:one"), APP, "print(flush=True)\nwhile (line := input()) != 'exit': print(eval(line), flush=True)"
    )
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(live, "WAIT_SECONDS", 0.2)
    monkeypatch.setenv("FOOTFALL_HOME", str(host.project.home))
    with running(host) as (pid, evaluate):
        (outcome,) = live.attach(pid, str(host.project.root / "pointcuts.toml"))
        assert not outcome.failed
        evaluate(CALL_ALL)
    assert host.counts() == {"app:one": 1}
    assert not list(scratch.iterdir())


def test_workers_are_attached_on_request(host):
    main = """
        import os, subprocess
        if os.fork():
            with subprocess.Popen(["sleep", "60"]) as other:
                while not os.waitpid(-1, os.WNOHANG)[0]: subprocess.time.sleep(0.01)
                other.kill()
            raise SystemExit"""
    host.prepare(pointcut("app:one"), APP, main.replace("\n    ", "\n") + MAIN)
    with running(host) as (pid, evaluate):
        host.project.footfall("attach", pid)
        evaluate(CALL_ALL)
        assert not host.counts()
        assert host.project.footfall("attach", "--workers", pid).stdout.count("attached") == 2
        evaluate(CALL_ALL)
        assert host.counts() == {"app:one": 1}


def test_a_process_that_is_gone_or_no_python_is_explained(project):
    project.write("pointcuts.toml", pointcut("app:one"))
    with subprocess.Popen(["sleep", "60"]) as other:
        message = project.footfall("attach", other.pid, status=1).stderr
        other.kill()
    assert "must be Python 3." in message
    assert "there is no process" in project.footfall("attach", other.pid, status=1).stderr


@as_root
def test_a_refusal_names_the_missing_permission(host):
    host.prepare(pointcut("app:one"), APP, MAIN)
    with running(host) as (pid, _):
        done = host.project.call("setpriv", "--bounding-set=-sys_ptrace", FOOTFALL, "attach", pid)
    assert (done.returncode, "CAP_SYS_PTRACE" in done.stderr) == (1, True)
