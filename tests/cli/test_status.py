import json
import sys


def test_an_empty_store_says_what_to_do(project):
    assert "footfall run" in project.footfall("status").stdout


def test_status_shows_what_reports_what_is_measured_and_what_was_lost(project):
    project.write("app.py", "def used(text): ...\ndef unused(): ...\nused('a')")
    project.write(
        "pointcuts.toml",
        """
        [agent]
        service = "shop"
        [[pointcut]]
        target = "app:*"
        capture = { size = "text.missing" }
        """,
    )
    project.footfall("run", "--", sys.executable, "app.py")
    status = json.loads(project.footfall("status", "--format", "json").stdout)
    assert [(each["service"], each["events"]) for each in status["reporters"]] == [("shop", 1)]
    assert [each["feature"] for each in status["measured"]] == ["app:unused", "app:used"]
    assert [(each["kind"], each["count"]) for each in status["losses"]] == [("incomplete", 1)]
    assert status["losses"][0]["reason"] in project.footfall("status").stdout


def test_a_machine_that_ships_points_to_where_the_spans_go(project):
    project.write(".footfall/spool.shipped", "")
    assert "where the spans are sent" in project.footfall("status").stdout
    assert "Its spool is shipped" in project.footfall("ask", "adoption").stderr
