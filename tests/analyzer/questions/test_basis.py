"""The marks of an answer that can be trusted."""

import pytest

from footfall_analyzer.databases.pulling import pull
from footfall_analyzer.questions import Request, ask, choices, known_customers, read_catalogue
from tests.analyzer.questions.scene import configured, event, measure, moment, rows

SEARCH = {"event": "search", "attribute": "query"}


def notes(workspace, question, parameters=None, **options):
    return {note.kind: note for note in ask(workspace, Request(question, parameters or {}, **options)).basis.notes}


def searched(term, *users, **fields):
    return [event("search", user, attributes={"query": term}, **fields) for user in users]


def test_an_answer_states_its_period_zone_denominator_and_customers(project, store):
    config = '[answers]\ntimezone = "Asia/Tokyo"\n[customers.known]\nacme = {}\nbolt = {}'
    events = [event("save", at="2026-03-01 14:59"), event("save", "bo", at="2026-03-01 15:00")]
    answer = ask(configured(project, store, config, events), Request("adoption", since="2026-03-02"))
    basis = answer.basis
    assert (basis.since, basis.until, basis.timezone) == ("2026-03-02T00:00:00+09:00", None, "Asia/Tokyo")
    assert (basis.customers_reporting, basis.customers_known, basis.users) == (1, 2, 1)
    assert basis.denominator.endswith("1 active user at 1 customer")
    assert [(note.kind, "bolt" in note.text) for note in basis.notes] == [("silent", True)]


def test_a_mistyped_customer_gets_a_suggestion(project, store):
    workspace = configured(project, store, events=[event("save")])
    assert "did you mean 'acme'" in notes(workspace, "adoption", customers=("acmee",))["unmeasured"].text


def test_a_mistyped_attribute_gets_a_suggestion(project, store):
    workspace = configured(project, store, events=searched("x", "a"))
    note = notes(workspace, "breakdown", {"event": "search", "attribute": "qeury"})["unmeasured"]
    assert note.text == "There is no attribute 'qeury' here; did you mean 'query'?"
    assert "unmeasured" not in notes(workspace, "breakdown", SEARCH)


def test_the_basis_follows_new_events(project, store):
    for users, name in enumerate(["ann", "bo"], 1):
        workspace = configured(project, store, events=[event("save", name)])
        assert ask(workspace, Request("adoption")).basis.users == users


def test_samples_are_scaled_back_and_said_to_be(project, store):
    workspace = configured(project, store, events=[event("hot", weight=10), event("hot", weight=10), event("cold")])
    assert rows(workspace, "adoption", "feature calls") == [("hot", 20), ("cold", 1)]
    assert "lower bounds" in notes(workspace, "adoption")["estimate"].text
    assert "estimate" in notes(workspace, "trend", {"event": "hot"})
    assert "estimate" not in notes(workspace, "trend", {"event": "cold"})


def test_losses_are_told_only_for_their_period_and_customer(project, store):
    workspace = configured(project, store, events=[event("save")])
    losses = [
        ("acme", "dropped", "spool full", 1, 7),
        ("", "rejected", "no match", 2, 3),
        ("", "rejected", "old", 3, 0),
    ]
    columns = ("customer", "kind", "reason", "id", "count", "time")
    store.insert("losses", columns, [(*loss, moment("2026-03-02")) for loss in losses])
    assert {kind: note.count for kind, note in notes(workspace, "adoption").items()} == {"dropped": 7, "rejected": 3}
    assert "dropped" not in notes(workspace, "adoption", customers=("bolt",))
    assert not notes(workspace, "adoption", since="2026-03-02T01:00")


def test_not_measured_is_not_zero(project, store):
    workspace = configured(project, store, events=[event("search"), event("search", customer="bolt")])
    measure(store, "export", customer="acme", since="2026-03-01", until="2026-04-01")
    assert rows(workspace, "feature", "customer users", {"event": "export"}, by="customer") == [
        ("acme", 0),
        ("bolt", None),
    ]
    assert rows(workspace, "funnel", "users", {"steps": "search,export"}) == [(2,), (0,)]
    assert rows(workspace, "funnel", "users", {"steps": "search,export"}, by="customer") == [(1,), (0,), (1,), (None,)]
    assert rows(workspace, "routes", "calls", {"events": "search,export"}, by="customer") == [(1,), (0,), (1,), (None,)]
    assert rows(workspace, "funnel", "users", {"steps": "search,exprot"}) == [(2,), (None,)]
    assert "did you mean 'export'" in notes(workspace, "funnel", {"steps": "search,exprot"})["unmeasured"].text
    assert rows(workspace, "unused", "customer feature", by="customer") == [("acme", "export")]
    assert rows(workspace, "unused", "feature", since="2026-05-01") == []


def test_a_setting_has_no_effect_where_the_event_was_not_measured(project, store):
    config = """
        [[database]]
        name = "saas"
        urls = { acme = "sqlite:///empty.db", bolt = "sqlite:///empty.db" }
        query = [{ name = "compact", sql = "SELECT 'ann' AS user, 'on' AS value" }]
    """
    project.write("empty.db", "")
    workspace = configured(project, store, config, [event("export"), event("search", customer="bolt")])
    measure(store, "export", customer="acme")
    pull(workspace)
    asked = workspace, "setting-effect", "users_percent", {"name": "compact", "event": "export"}
    assert rows(*asked) == [(100,)]
    assert rows(*asked, by="customer") == [(100,), (None,)]


def test_nothing_is_unused_by_a_customer_who_sent_nothing(project, store):
    workspace = configured(project, store, events=[event("search")])
    measure(store, "search", "export")
    assert rows(workspace, "unused", "feature", customers=("acme",)) == [("export",)]
    assert rows(workspace, "unused", "feature", customers=("bolt",)) == []


def test_a_log_with_no_customer_says_nothing_about_any(project, store):
    workspace = configured(project, store, events=[event("search"), event("login", customer="", source="log")])
    measure(store, "login", "logout", source="log")
    assert rows(workspace, "unused", "feature") == [("logout",)]
    assert rows(workspace, "unused", "feature", customers=("acme",)) == []
    assert rows(workspace, "feature", "customer users", {"event": "login"}, by="customer") == [("", 1), ("acme", None)]
    assert rows(workspace, "fading", "customer") == [("acme",)]
    assert notes(workspace, "adoption")["unassigned"].count == 1


def test_a_feature_is_set_against_the_customers_for_whom_it_was_measured(project, store):
    events = [event("export"), event("search", "bo"), *searched("x", "a", "b", customer="bolt")]
    workspace = configured(project, store, events=events)
    measure(store, "export", customer="acme")
    assert dict(rows(workspace, "adoption", "feature users_percent")) == {"export": 50, "search": 75}


def test_a_feature_that_was_armed_late_says_so(project, store):
    workspace = configured(project, store, events=[event("search", at="2026-01-05"), event("export")])
    measure(store, "export", since="2026-03-01")
    assert "only from 2026-03-01" in notes(workspace, "trend", {"event": "export"})["unmeasured"].text


def test_a_silent_customer_is_fading_only_if_it_is_still_measured(project, store):
    events = [event("save", customer=name, at="2026-02-10") for name in ("acme", "bolt", "crux", "dune")]
    events += [event("save", customer=name, at="2026-03-30") for name in ("dune", "echo")]
    workspace = configured(project, store, events=events)
    measure(store, "save", customer="acme")
    measure(store, "save", customer="crux")
    store.insert("losses", ("customer", "kind", "count", "time"), [("crux", "dropped", 5, moment("2026-03-20"))])
    assert rows(workspace, "fading", "customer status users", {"window": "30d"}) == [
        ("acme", "fading", 0),
        ("bolt", "missing data", None),
        ("crux", "missing data", 0),
        ("dune", "steady", 1),
        ("echo", "new", 1),
    ]


def test_a_value_needs_three_users_or_three_customers(project, store):
    events = [
        *searched("printer", "a", "b", "c"),
        *searched("salary", "a", "a", "b", ""),
        *(each for name in ("x", "y", "z") for each in searched("vpn", "", customer=name)),
        *searched("0123456789abcdef", "a", "b", "c"),
    ]
    workspace = configured(project, store, events=events)
    assert rows(workspace, "breakdown", "value calls", SEARCH) == [("printer", 3), ("vpn", 3), ("(other)", 7)]
    note = notes(workspace, "breakdown", SEARCH)["folded"]
    assert note.count == 2
    assert 'safe = ["query"]' in note.text
    assert "vpn" not in dict(rows(workspace, "breakdown", "value calls", SEARCH, by="customer"))


@pytest.mark.parametrize(("attribute", "config"), [("browser", ""), ("size", '[privacy]\nsafe = ["size"]')])
def test_a_safe_attribute_is_never_folded(project, store, attribute, config):
    workspace = configured(project, store, config, [event("view", attributes={attribute: "rare"})])
    assert rows(workspace, "breakdown", "value", {"event": "view", "attribute": attribute}) == [("rare",)]


def test_error_levels_in_logs_are_errors(project, store):
    events = [event("crash", source="log", attributes={"level": level}) for level in ("error", "ERROR", "INFO")]
    assert rows(configured(project, store, events=events), "errors", "feature error errors") == [("crash", "ERROR", 2)]


def test_a_request_that_failed_inside_its_framework_is_an_error(project, store):
    events = [event("GET /cards", attributes={"status": status}) for status in ("200", "404", "500")]
    assert rows(configured(project, store, events=events), "errors", "feature error") == [("GET /cards", "HTTP 500")]


def test_pickers_are_filled_from_the_data(project, store):
    events = [*searched("x", "a"), event("view", customer="bolt", attributes={"page": "/"})]
    workspace = configured(project, store, "[customers.known.crux]", events)
    measure(store, "export")
    breakdown = read_catalogue(workspace.config)["breakdown"]
    assert choices(workspace, breakdown, "event") == ["export", "search", "view"]
    assert choices(workspace, breakdown, "attribute", {"event": "search"}) == ["query"]
    assert choices(workspace, breakdown, "attribute") == ["page", "query"]
    assert known_customers(workspace) == ["acme", "bolt", "crux"]


def test_every_question_answers_on_an_empty_store(project, store):
    workspace = configured(project, store)
    for question in read_catalogue(workspace.config).questions.values():
        needed = {name: "a,b" for name, each in question.parameters.items() if each.default is None}
        answer = ask(workspace, Request(question.name, needed))
        assert (answer.rows, answer.basis.customers_reporting) == ((), 0), question.name
