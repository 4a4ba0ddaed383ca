from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from footfall_agent.errors import UsageError
from footfall_analyzer.config import read_config
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.saved import list_runs
from footfall_analyzer.saved.scheduler import Report, Scheduler
from footfall_analyzer.saved.schedules import Schedule, check_schedules
from tests.analyzer.databases.vendor import COMPACT, FOUND, configured, customer_database, stored

START = datetime(2026, 3, 2, 6, 0, 1, tzinfo=UTC)
ON = [("ann", "compact", "on")]
PULL = FOUND + COMPACT + "[[schedule]]\nname = 'pull'\npull = 'saas'\n"
ASK = "[[schedule]]\nname = 'ask'\nquestion = 'setting'\nparameters.name = 'compact'\ncron = '0 6 * * *'\n"


def after(**time):
    return START + timedelta(**time)


def snapshots(store):
    return dict(store.query("SELECT customer, count() FROM snapshots GROUP BY customer").rows)


def test_what_two_collectors_both_run_is_stored_once(project, any_store):
    customer_database(project, "acme", ON)
    workspace = configured(project, any_store, ASK + PULL + "every = '1d'")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda late: Scheduler().run_due(workspace, after(seconds=late)), [0, 2]))
    assert [(run.schedule, run.status, run.rows) for run in list_runs(any_store)] == [("ask", "ok", 1)]
    assert snapshots(any_store) == {"acme": 1}
    assert Scheduler().run_due(workspace, after(hours=1)) == []


def test_of_missed_runs_only_the_last_is_made_up(project, store):
    workspace, scheduler = configured(project, store, ASK), Scheduler()
    made = [len(scheduler.run_due(workspace, after(hours=hours))) for hours in (0, 0, 23, 24, 24 * 9, 24 * 9 + 1)]
    assert made == [1, 0, 0, 1, 1, 0]
    assert len(list_runs(store, schedule="ask")) == 3


def test_a_failed_run_is_kept_until_a_retry_succeeds_and_disturbs_no_other(project, store):
    mine = "[[schedule]]\nname = 'own'\nquestion = 'mine'\nevery = '1d'\n"
    workspace, scheduler = configured(project, store, mine + ASK), Scheduler()
    own, other = scheduler.run_due(workspace, START)
    assert "no question 'mine'" in own.errors[0]
    assert other == Report("ask", [])
    assert [run.status for run in list_runs(store, schedule="own")] == ["failed"]
    project.write("questions/mine.sql", '/* title = "Mine" */ SELECT 1 AS one')
    assert scheduler.run_due(workspace, after(minutes=14)) == []
    assert scheduler.run_due(workspace, after(minutes=15)) == [Report("own", [])]
    assert [run.status for run in list_runs(store, schedule="own")] == ["ok"]


def test_only_the_databases_that_failed_are_pulled_again(project, store):
    customer_database(project, "acme", ON)
    project.write("data/bolt.db", b"")
    workspace, scheduler = configured(project, store, PULL + "every = '1d'"), Scheduler()
    (report,) = scheduler.run_due(workspace, START)
    assert report.errors == ["saas, customer bolt, query compact: no such table: settings"]
    customer_database(project, "bolt", ON)
    assert scheduler.run_due(workspace, after(minutes=20)) == [Report("pull", [])]
    assert store.query("SELECT customer, time FROM snapshots ORDER BY 1").rows == [
        ("acme", START),
        ("bolt", after(minutes=20)),
    ]


def test_an_event_pulls_its_customer_and_a_burst_is_one_pull(project, store):
    for customer in ("acme_prod", "bolt"):
        customer_database(project, customer, ON)
    config = PULL + "on = 'settings.save'\n[customers.known]\nacme.aliases = ['acme_prod']"
    workspace, scheduler = configured(project, store, config), Scheduler()

    def happen(seconds, name="settings.save", customer="acme", **more):
        time = int(after(seconds=seconds).timestamp() * 1e6)
        write_events(store, [Event(name, time, 1, "agent", customer=customer, **more)])

    def pulls_at(seconds, scheduler=scheduler):
        return len(scheduler.run_due(workspace, after(seconds=seconds)))

    happen(0, "search", "bolt")
    happen(0, customer="has no database")
    assert pulls_at(1) == 0
    happen(1)
    assert pulls_at(2) == 1
    customer_database(project, "acme_prod", [("ann", "compact", "off")])
    happen(1.5, duration_ms=1000)
    assert [pulls_at(seconds) for seconds in (4, 32, 64)] == [0, 1, 0]
    assert pulls_at(65, Scheduler()) == 0
    assert snapshots(store) == {"acme": 2}
    assert stored(store) == [("compact", "off")]


def test_an_event_still_pulls_after_a_feature_has_renamed_it(project, store):
    customer_database(project, "acme", ON)
    workspace = configured(project, store, PULL + "on = 'saved'\n[[feature]]\nname = 'save'\nevents = ['saved']")
    write_events(store, [Event("saved", int(START.timestamp() * 1e6), 1, "agent", customer="acme")])
    assert Scheduler().run_due(workspace, after(seconds=1)) == [Report("pull", [])]


def test_a_daily_time_comes_once_on_the_days_that_the_clocks_change():
    schedule, zone = Schedule(name="a", question="b", cron="30 2 * * *"), ZoneInfo("Europe/Amsterdam")
    for day in (datetime(2026, 3, 28, 22, tzinfo=UTC), datetime(2026, 10, 24, 22, tzinfo=UTC)):
        moments = [day + timedelta(minutes=minutes) for minutes in range(0, 600, 10)]
        dues = [schedule.last_due(moment, zone) for moment in moments]
        assert all(due <= moment for due, moment in zip(dues, moments, strict=True))
        assert dues == sorted(dues)
        assert len(set(dues)) == 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("every = '1h'", "either question or pull"),
        ("question = 'adoption'", "say when"),
        ("question = 'adoption'\non = 'save'", "on does not apply to a question"),
        ("question = 'adoption'\ncron = '61 * * * *'", "not a cron expression"),
        ("question = 'adoptoin'\nevery = '1h'", "the schedule 'a': .* did you mean 'adoption'"),
        ("question = 'setting'\nevery = '1h'", "needs --param name"),
        ("question = 'adoption'\nevery = '1h'\nsince = 'last week'", "is not a date"),
        ("pull = 'sass'\nevery = '1h'", "did you mean 'saas'"),
    ],
)
def test_a_wrong_schedule_is_named(project, keys, message):
    with pytest.raises(UsageError, match=message):
        check_schedules(
            read_config(project.write("footfall.toml", f"{FOUND}{COMPACT}[[schedule]]\nname = 'a'\n{keys}"))
        )
