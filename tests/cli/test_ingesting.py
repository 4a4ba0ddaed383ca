import subprocess

from tests.clickhouse import ClickHouse


def test_following_waits_for_a_store_that_is_away_at_the_start(project):
    project.write("app.log", "2026-03-02 09:15:02,123 - app - INFO - hello\n")
    project.write(
        "footfall.toml", "[[log]]\nname = 'app'\npaths = 'app.log'\nformat = 'python'\nevent = [{ name = 'any' }]"
    )
    with ClickHouse(project.root / "server") as server:
        project.env["FOOTFALL_CLICKHOUSE_URL"] = server.url()
        server.kill()
        assert "does not answer" in project.footfall("ingest", status=1).stderr
        with project.start("ingest", "--follow", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as command:
            try:
                assert any(b"trying again" in line for line in command.stderr)
                server.start()
                assert any(line.startswith(b"Following") for line in command.stdout)
            finally:
                command.terminate()
        assert command.returncode == 0
        assert project.sql("SELECT name FROM events") == [("any",)]
