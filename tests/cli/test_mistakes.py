import signal
import subprocess
import sys
import time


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
    assert "FOOTFALL_KEY, which is not set" in project.footfall("ingest", status=2).stderr
    assert project.footfall("run", "--", sys.executable, "-c", "print('started')").stdout == "started\n"
    project.footfall("ingest", env=with_key)
    assert project.sql("SELECT count(), uniqExact(user) FROM events") == [(2, 1)]
