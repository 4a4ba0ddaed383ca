import signal
import subprocess
import sys
import time

import pytest


def hear_ctrl_c():
    """A background job inherits it ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_ctrl_c_ends_a_pull_without_waiting_for_the_databases(project):
    endless = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT max(n) FROM up"
    database = project.write("acme.db", b"")
    project.write(
        "footfall.toml",
        f"""
        [[database]]
        name = "saas"
        urls = {{ acme = "sqlite:///acme.db" }}
        query = [{{ name = "endless", sql = "{endless}" }}]
        """,
    )
    with project.start("pull", preexec_fn=hear_ctrl_c) as command:
        while str(database) not in project.call("ls", "-l", f"/proc/{command.pid}/fd").stdout:
            assert command.poll() is None
        command.send_signal(signal.SIGINT)
        assert command.wait() == -signal.SIGINT
    assert project.sql("SELECT count() FROM snapshots") == [(0,)]


def test_ctrl_c_ends_a_long_query_without_waiting_for_it(project):
    endless = "SELECT sum(sipHash64(number)) AS endless FROM system.numbers"
    with project.start("sql", endless, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c) as command:
        while not (project.home / "store" / "lock").exists():
            time.sleep(0.05)
        while not project.sql("SELECT 1 FROM system.processes WHERE query LIKE '%AS end' || 'less%'"):
            assert command.poll() is None
        command.send_signal(signal.SIGINT)
        assert (command.wait(), command.stderr.read()) == (-signal.SIGINT, b"")
    assert project.sql("SELECT count() FROM events") == [(0,)]


def test_asking_in_the_wrong_folder_names_the_empty_store(project):
    assert f"The store in {project.home} has no events" in project.footfall("ask", "adoption").stderr


def test_a_shell_without_the_services_key_makes_no_second_one(project):
    project.write("main.py", "def greet(name): ...\ngreet('annika')")
    project.write("pointcuts.toml", "[[context]]\ntarget = 'main:*'\nuser = 'name'\n[[pointcut]]\ntarget = 'main:*'")
    project.write("app.log", "2026-03-02 09:15:02,123 - app - INFO - hello annika\n")
    rule = "[[log.event]]\nname = 'hello'\npattern = 'hello (?P<user>.*)'"
    project.write("footfall.toml", f"[[log]]\nname = 'app'\npaths = 'app.log'\nformat = 'python'\n{rule}")
    with_key = project.env | {"FOOTFALL_KEY": "k" * 32}
    project.footfall("run", "--", sys.executable, "main.py", env=with_key)
    assert "FOOTFALL_KEY is not set" in project.footfall("ingest", status=2).stderr
    assert project.footfall("run", "--", sys.executable, "-c", "print('started')").stdout == "started\n"
    project.footfall("ingest", env=with_key)
    assert project.sql("SELECT count(), uniqExact(user) FROM events") == [(2, 1)]


def test_a_deleted_key_is_not_replaced(project):
    project.write("main.py", "def greet(name): ...\ngreet('annika')")
    project.write("pointcuts.toml", "[[context]]\ntarget = 'main:*'\nuser = 'name'\n[[pointcut]]\ntarget = 'main:*'")
    project.footfall("run", "--", sys.executable, "main.py")
    (project.home / "key").unlink()
    assert "key is missing" in project.footfall("run", "--", sys.executable, "main.py").stderr
    assert "key is missing" in project.footfall("forget", "--user", "annika", status=2).stderr
    assert project.sql("SELECT count(), uniqExactIf(user, user != '') FROM events") == [(2, 1)]
    assert project.sql("SELECT reason FROM losses") == [("the key could not be read",)]
    (project.home / "key.used").unlink()
    project.footfall("forget", "--user", "annika")


@pytest.mark.parametrize("command", ["runs", "runs --question", "forget --user", "serve --host"])
def test_an_argument_that_is_not_utf_8_is_named(project, command):
    assert r"'Ren\xe9' is not UTF-8" in project.footfall(*command.split(), "Ren\udce9", status=2).stderr


def test_a_file_name_or_a_services_argument_need_not_be_utf_8(project):
    project.write("caf\udce9.toml", "")
    done = project.footfall("run", "--pointcuts=caf\udce9.toml", "echo", "\udce9", text=False)
    assert (done.stdout, done.stderr) == (b"\xe9\n", b"")


def test_text_that_the_terminal_cannot_show_is_spelled_out(project):
    project.env["PYTHONIOENCODING"] = "ascii"
    assert project.footfall("sql", "SELECT 'Zoë' AS name").stdout == "name\nZo\\xeb\n"
