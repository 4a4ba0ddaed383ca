import pytest

from footfall_agent.errors import UsageError
from footfall_analyzer.config import Config
from footfall_analyzer.databases.pulling import pull
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.workspace import workspace_on
from tests.analyzer.databases.vendor import FOUND, customer_database, query
from tests.analyzer.questions.scene import configured, event, measure, rows

GROUPS = """
[customers.known]
acme.groups = ["region/europe/nordics", "plan/gold"]
bolt.groups = ["region/europe", "plan/gold", "plan/trial"]
crux.groups = ["region/asia", "tier/gold"]
"""
EVERYBODY = [event("save", customer=name) for name in ("acme", "bolt", "crux", "dune")]


def test_an_alias_added_later_joins_up_one_person(project, store):
    workspace = configured(project, store, events=[event("save"), event("save", customer="ACME's Ltd")])
    assert rows(workspace, "adoption", "customers users") == [(2, 2)]
    project.write("footfall.toml", '[customers.known.acme]\naliases = ["ACME\'s Ltd"]')
    workspace = workspace.refreshed()
    assert workspace.refreshed() is workspace
    assert rows(workspace, "adoption", "customers users calls", customers=("ACME's Ltd",)) == [(1, 1, 2)]
    assert project.sql("SELECT customer, uniqExact(user) FROM events GROUP BY customer") == [("acme", 1)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"groups": ("europe",), "by": "customer"}, [("acme", 1), ("bolt", 1)]),
        ({"groups": ("nordics", "asia"), "by": "customer"}, [("acme", 1), ("crux", 1)]),
        ({"by": "region"}, [("(none)", 1), ("asia", 1), ("europe", 2)]),
        ({"groups": ("europe",), "by": "europe"}, [("europe", 1), ("nordics", 1)]),
        ({"groups": ("plan",), "by": "plan"}, [("gold", 1), ("gold+trial", 1)]),
    ],
)
def test_nested_groups_filter_and_split(project, store, options, expected):
    column = "customer" if options["by"] == "customer" else "group"
    assert rows(configured(project, store, GROUPS, EVERYBODY), "totals", f"{column} users", **options) == expected


def test_an_ambiguous_group_is_refused(project, store):
    with pytest.raises(UsageError, match="plan/gold or tier/gold"):
        rows(configured(project, store, GROUPS), "totals", "users", groups=("gold",))


def test_definitions_stay_when_there_is_no_file(project, store):
    configured(project, store, GROUPS, EVERYBODY)
    elsewhere = workspace_on(store, Config(project.root / "elsewhere" / "footfall.toml"))
    assert rows(elsewhere, "totals", "customers", groups=("europe",)) == [(2,)]
    assert store.query("SELECT customer FROM customers WHERE has(groups, 'region/asia')").rows == [("crux",)]


def test_staff_are_left_out_and_never_named_in_the_store(project, store):
    config = """
        [customers]
        staff = ["sandra.support"]
        test = ["sandbox"]
        known.acme = { aliases = ["acme2"], staff = ["connie.consultant"] }
    """
    users = ("ann", "sandra.support", "connie.consultant")
    events = [event("save", user, customer) for user in users for customer in ("acme2", "bolt", "sandbox")]
    workspace = configured(project, store, config, events)
    assert rows(workspace, "totals", "customer users", by="customer") == [("acme", 1), ("bolt", 2)]
    stored = b"".join(path.read_bytes() for path in (project.home / "store").rglob("*") if path.is_file())
    assert not any(secret in stored for secret in (b"sandra", b"connie", store.key, store.key.hex().encode()))


def test_bought_modules_come_from_a_pull_too(project, store):
    config = FOUND + query("SELECT value FROM settings", "licence")
    config += """
[customers]
bought_setting = "licence"
modules = { cards = ["card.*"], reports = ["report.run"] }
known.bolt.bought = ["cards"]
"""
    workspace = configured(project, store, config, [event("card.save"), event("reportXrun")])
    measure(store, "card.save", "report.run")
    customer_database(project, "acme", [("", "licence", "cards"), ("", "licence", "reports")])
    pull(workspace)
    assert rows(workspace, "bought-unused", "customer module status") == [
        ("acme", "reports", "unused"),
        ("bolt", "cards", "no data"),
    ]


def test_an_action_that_two_sources_see_counts_once(project, any_store):
    both = ["2026-03-02 09:10:00", "2026-03-02 09:30:00", "2026-03-02 09:59:59"]
    events = [
        *(event("search.run", at=at) for at in both),
        *(event("searched", "", at=at, source="log") for at in [*both[:2], "2026-03-02 10:00:01"]),
        event("searched", at="2026-03-02 09:05", source="log"),  # Before the agent was started.
        event("searched", customer="bolt", at=both[1], source="log"),  # Where there is no agent.
        event("save", at=both[1], source="log"),
    ]
    config = '[[feature]]\nname = "search"\nevents = ["search.run", "searched"]'
    workspace = configured(project, any_store, config, events)
    measure(any_store, "search.run", "searched")
    assert rows(workspace, "adoption", "feature calls") == [("search", 5), ("save", 1)]
    assert rows(workspace, "unused", "feature") == []


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('[customers.known]\na.aliases = ["b"]\nb = {}', "'b' names two customers"),
        ('[customers.known]\na.alias = ["b"]', "did you mean 'aliases'"),
        ('[customers.known]\na.groups = ["x//y"]', "empty level"),
        ('[customers]\nmodules.cards = []\nknown.a.bought = ["card"]', "did you mean 'cards'"),
        ('[[feature]]\nname = "a"\n[[feature]]\nname = "b"\nevents = ["a"]', "2 features claim the name 'a'"),
    ],
)
def test_a_mistake_is_named(project, store, config, message):
    with pytest.raises(UsageError, match=rf"footfall\.toml: .*{message}"):
        configured(project, store, config)


@pytest.mark.parametrize("any_store", ["server"], indirect=True)
def test_a_server_answers_for_thousands_of_listed_customers(project, any_store):
    listed = (f"customer-{n} = {{ aliases = ['alias-{n}'], groups = ['plan/{n % 2}'] }}" for n in range(4000))
    project.write("footfall.toml", "[customers.known]\n" + "\n".join(listed))
    write_events(any_store, [Event("view", 1, 1, "log", customer="alias-7", user="annika")])
    assert [(row["group"], row["users"]) for row in project.ask("adoption", "--by", "plan")["rows"]] == [("1", 1)]
