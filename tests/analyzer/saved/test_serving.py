from footfall_analyzer.config import Config
from footfall_analyzer.saved import list_runs
from footfall_analyzer.workspace import workspace_on
from footfall_collector.serve.access import Access
from footfall_collector.serve.app import Application
from footfall_collector.serve.server import periodic_jobs
from footfall_collector.serve.settings import Serve
from tests.analyzer.databases.vendor import COMPACT, FOUND, customer_database, stored
from tests.serving import serving
from tests.waiting import eventually

SCHEDULES = """
[[schedule]]
name = "after-saving"
pull = "saas"
on = "settings.save"

[[schedule]]
name = "yearly"
question = "adoption"
cron = "0 0 1 1 *"
"""


def test_the_server_saves_on_schedule_and_pulls_after_an_event(project, store):
    for customer in ("acme", "bolt"):
        customer_database(project, customer, [("ann", "compact", "on")])
    project.write("footfall.toml", FOUND + COMPACT + SCHEDULES)
    with serving(project) as server:
        assert server.http("/v1/events", {"name": "settings.save", "customer": "bolt"}).status < 300
        eventually(lambda: stored(store) and list_runs(store))
        assert stored(store, "customer, value") == [("bolt", "on")]
        assert [(run.schedule, run.status) for run in list_runs(store)] == [("yearly", "ok")]


def test_one_job_runs_the_schedules_so_that_no_database_is_pulled_twice(project, store):
    workspace = workspace_on(store, Config(project.root / "footfall.toml"))
    names = [job.name for job in periodic_jobs(workspace, Application(workspace, Access(Serve()), None))]
    assert names.count("schedules") == 1
