"""The questions on settings, against a simulated vendor's own record."""

import random
from collections import Counter, defaultdict
from datetime import UTC, datetime

import pytest

from footfall_analyzer.databases.pulling import pull
from footfall_analyzer.databases.storing import Occasion
from footfall_analyzer.questions import Request, ask, choices, read_catalogue
from footfall_analyzer.store import Store
from tests.analyzer.databases.vendor import COMPACT, FOUND, configured, customer_database, query
from tests.project import Project

TOTAL = "total = 'SELECT count(*) FROM users'"
CONFIG = (
    FOUND
    + COMPACT
    + query("SELECT user_name AS user, value FROM settings WHERE name = 'buttons'", "buttons", TOTAL)
    + query(
        "SELECT user_name AS user, substr(name, 6) AS name, value FROM settings WHERE name LIKE 'page.%'", "page", TOTAL
    )
    + query("SELECT value FROM settings WHERE name = 'language'", "language")
    + """
[customers]
staff = ["operator0"]
[customers.known]
acme = { aliases = ["acme_prod"], groups = ["region/north"] }
bolt.groups = ["region/north"]
crux.groups = ["region/south"]
dune.groups = ["region/south"]
"""
)
USERS = {"acme": 30, "bolt": 12, "crux": 21, "dune": 4}
REGION = {"acme": "north", "bolt": "north", "crux": "south", "dune": "south"}
SEGMENTS = {"none": lambda _: (), "customer": lambda customer: (customer,), "region": lambda each: (REGION[each],)}
PULLED = {1: ["acme", "bolt"], 2: ["acme", "crux", "dune"], 3: ["acme", "bolt", "crux"]}


def simulated(month, customer):
    """Rows of (user, setting, value). Nobody at dune has changed anything."""
    dice = random.Random(f"{month}{customer}")
    if customer == "dune":
        return []
    rows = [("", "language", dice.choice(["en", "nl"])), ("operator0", "compact", "debug")]
    for user in (f"operator{number}" for number in range(1, USERS[customer])):
        rows += [(user, "compact", dice.choice(["on", "off"]))] * (dice.random() < 0.5)
        rows += [(user, "buttons", button) for button in ("new", "find") if dice.random() < 0.3]
        rows += [(user, "page.columns", dice.choice("23"))] * (dice.random() < 0.2)
    return rows


def standing(month):
    return {customer: simulated(at, customer) for at in range(1, month + 1) for customer in PULLED[at]}


def fill(project, store, months=PULLED):
    workspace = configured(project, store, CONFIG)
    for month in months:
        for path in project.root.glob("data/*"):
            path.unlink()
        for customer in PULLED[month]:
            customer_database(
                project, customer.replace("acme", "acme_prod"), simulated(month, customer), USERS[customer]
            )
        pull(workspace, occasion=Occasion(time=datetime(2026, month, 15, tzinfo=UTC)))
    return workspace


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("vendor"))
    with Store(project.home) as store:
        yield fill(project, store)


def shares(held, per_user):
    """Rows of (*segment, value, users, customers, percent), from the values of each (segment, customer, user)."""
    everybody = Counter(segment for segment, _, _ in held)
    holders = defaultdict(list)
    for (segment, customer, _), values in held.items():
        for value in values:
            holders[segment, value].append(customer)
    return [
        (*segment, value, len(each) if per_user else None, len(set(each)), about(100 * len(each) / everybody[segment]))
        for (segment, value), each in sorted(holders.items())
    ]


def about(percent):
    return pytest.approx(percent, abs=0.0501)


def units(month, by, per_user):
    for customer, rows in standing(month).items():
        staff_has_a_row = {setting for user, setting, _ in rows if user == "operator0"}
        for user in [f"operator{number}" for number in range(USERS[customer])] if per_user else [""]:
            pairs = sorted((setting, value) for who, setting, value in rows if who == user)
            yield (SEGMENTS[by](customer), customer, user), pairs, staff_has_a_row if user == "operator0" else set()


def expected(name, month, by):
    per_user = name != "language"
    held = {
        unit: [value for setting, value in pairs if setting == name] or ["(default)"]
        for unit, pairs, left_out in units(month, by, per_user)
        if name not in left_out
    }
    return shares(held, per_user)


def rows(workspace, question, by, **more):
    bounds = {name: more.pop(name) for name in ("since", "until", "customers") if name in more}
    answer = ask(workspace, Request(question, more, by=by, **bounds))
    return sorted(answer.rows, key=lambda row: row[:-3])


@pytest.mark.parametrize("by", SEGMENTS)
@pytest.mark.parametrize("name", ["compact", "buttons", "page.columns", "language"])
def test_setting(workspace, name, by):
    assert rows(workspace, "setting", by, name=name) == expected(name, 3, by)


def test_setting_as_it_stood_at_the_end_of_a_period(workspace):
    assert rows(workspace, "setting", "", name="compact", until="2026-03") == expected("compact", 2, "customer")


def test_a_customer_with_no_rows_is_on_the_default(workspace):
    assert rows(workspace, "setting", "", name="page.columns", customers=("dune",)) == [
        ("dune", "(default)", 4, 1, 100)
    ]


def test_a_setting_that_was_never_pulled_is_not_all_default(workspace):
    assert rows(workspace, "setting", "", name="page.colums") == []


def test_all_settings(workspace):
    names = choices(workspace, read_catalogue(workspace.config)["setting"], "name")
    assert names == ["buttons", "compact", "language", "page.columns"]
    assert rows(workspace, "all-settings", "") == [(name, *row) for name in names for row in expected(name, 3, "none")]


@pytest.mark.parametrize(("name", "by"), [("buttons", "none"), ("compact", "region"), ("language", "none")])
def test_history_carries_each_snapshot_forward(workspace, name, by):
    history = [(*row[:-4], f"2026-0{month}-01", *row[-4:]) for month in (2, 3) for row in expected(name, month, by)]
    answer = rows(workspace, "setting-history", by, name=name, period="month", since="2026-02")
    assert answer == sorted(history, key=lambda row: row[:-3])


@pytest.mark.parametrize(
    ("of", "names", "by"),
    [("users", "", "none"), ("users", "buttons,page.columns", "region"), ("customers", "", "none")],
)
def test_setups(workspace, of, names, by):
    def chosen(setting):
        return not names or setting in names

    held = {
        unit: [", ".join(f"{setting}={value}" for setting, value in pairs if chosen(setting)) or "(default)"]
        for unit, pairs, left_out in units(3, by, of == "users")
        if not any(map(chosen, left_out))
    }
    assert rows(workspace, "setups", by, of=of, settings=names, top="100") == shares(held, of == "users")
