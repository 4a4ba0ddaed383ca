from collections import Counter

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from footfall_agent.errors import UsageError
from footfall_analyzer.config import read_config
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.intervals import define_intervals
from footfall_analyzer.workspace import workspace_on

SECOND = 1_000_000
NOON = 1_772_452_800 * SECOND

RULES = {
    "plain": {"start": ["open"], "end": ["close"], "key": ["tab"]},
    "strict": {"start": ["open"], "end": ["close"], "key": ["tab", "pane"], "closed_by": ["logout"], "timeout": "3s"},
    "keyless": {"start": ["open", "switch"], "end": ["close"], "closed_by": ["logout"]},
    "until next": {"start": ["switch"], "end": ["switch"], "key": ["tab"], "closed_by": ["logout"], "timeout": "3s"},
    "one at a time": {"start": ["open"], "key": ["tab"], "closed_by": ["open", "logout"]},
    "sweeping end": {"start": ["open"], "end": ["close"], "key": ["tab"], "closed_by": ["close"]},
    "all in one": {"start": ["switch"], "end": ["switch", "close"], "key": ["tab"], "closed_by": ["switch"]},
}


def define(project, store, text):
    define_intervals(store, read_config(project.write("footfall.toml", text)))


def paired_in_python(name, rule, events):
    """Rows of (name, customer, start, end, status, ended_by, attributes)."""
    limit = 3 * SECOND if "timeout" in rule else float("inf")
    found, waiting = [], {}

    def settle(slot, end=None, own_end=False):
        start = waiting.pop(slot)
        closed = end is not None and end.time - start.time <= limit
        attributes = (end.attributes if closed and own_end else {}) | start.attributes
        outcome = (end.time, "closed", end.name) if closed else (None, "unclosed", "")
        found.append((name, start.customer, start.time, *outcome, frozenset(attributes.items())))
        return closed

    for event in sorted(events, key=lambda event: (event.time, event.position)):
        slot = (event.customer, event.user, *(event.attributes.get(key, "") for key in rule.get("key", [])))
        starts = event.name in rule["start"]
        if (
            event.name in rule.get("end", [])
            and not (slot in waiting and settle(slot, event, not starts))
            and not starts
        ):
            found.append((name, event.customer, None, event.time, "unopened", "", frozenset(event.attributes.items())))
        if event.name in rule.get("closed_by", []):
            for other in [other for other in waiting if other[:2] == slot[:2]]:
                settle(other, event)
        if starts:
            if slot in waiting:
                settle(slot)
            waiting[slot] = event
    for slot in list(waiting):
        settle(slot)
    return found


steps = st.tuples(
    st.sampled_from(["open", "open", "close", "close", "switch", "logout", "other"]),
    st.integers(0, 12),
    st.sampled_from(["ann", "ann", "ann", "bo", ""]),
    st.dictionaries(st.sampled_from(["tab", "pane"]), st.sampled_from("12")),
)


def test_pairs_as_plain_python_does(project, store):
    tables = (
        f"[[interval]]\nname = {name!r}\n" + "".join(f"{key} = {value!r}\n" for key, value in rule.items())
        for name, rule in RULES.items()
    )
    define(project, store, "".join(tables))
    rounds = iter(range(10**6))

    @settings(max_examples=5, phases=[Phase.generate])
    @given(st.lists(st.lists(steps, min_size=5, max_size=40), min_size=16, max_size=16), st.randoms())
    def check(histories, random):
        prefix = f"{next(rounds)}/"
        events = [
            Event(
                name, NOON + second * SECOND, line, "log", customer=f"{prefix}{customer}", user=user,
                position=line, attributes={**attributes, f"line{line}": name},
            )
            for customer, history in enumerate(histories)
            for line, (name, second, user, attributes) in enumerate(history)
        ]  # fmt: skip
        write_events(store, random.sample(events, len(events)) + events[::3])
        rows = store.query(
            "SELECT name, customer, toUnixTimestamp64Micro(start), toUnixTimestamp64Micro(end), status, ended_by,"
            " attributes FROM intervals WHERE startsWith(customer, {round:String})",
            {"round": prefix},
        ).rows
        expected = [row for name, rule in RULES.items() for row in paired_in_python(name, rule, events)]
        assert Counter((*row[:-1], frozenset(row[-1].items())) for row in rows) == Counter(expected)

    check()


def test_has_the_user_of_its_events_and_a_length(project, store):
    define(project, store, "[[interval]]\nname = \"it's {a:b} $c\"\nstart = 'a\\'\nend = 'b'\n")
    write_events(store, [Event("a\\", NOON, 1, "agent", user="ann"), Event("b", NOON + 1500, 2, "browser", user="ann")])
    ((user,),) = store.query("SELECT DISTINCT user FROM events").rows
    assert store.query("SELECT name, user, duration_ms FROM intervals").rows == [("it's {a:b} $c", user, 1.5)]


def test_one_attribute_comes_from_the_start_or_else_the_end(project, store):
    define(project, store, "[[interval]]\nname = 'card'\nstart = 'a'\nend = 'b'\n")
    start = Event("a", NOON, 1, "log", attributes={"kind": "call"})
    write_events(store, [start, Event("b", NOON + 1, 2, "log", attributes={"kind": "other", "saved": "yes"})])
    for attribute, value in {"kind": "call", "saved": "yes", "missing": "", "": ""}.items():
        rows = store.query(
            "SELECT value FROM interval_values(name = 'card', attribute = {a:String})", {"a": attribute}
        ).rows
        assert rows == [(value,)]


def test_one_line_can_end_an_interval_and_start_the_next(project, store):
    define(project, store, "[[interval]]\nname = 'module'\nstart = 'enter'\nend = 'leave'\n")
    lines = [("enter", 1), ("enter", 2), ("leave", 2), ("leave", 5)]
    write_events(store, [Event(name, NOON + line * SECOND, line, "log", position=line) for name, line in lines])
    assert store.query("SELECT duration_ms FROM intervals ORDER BY start").rows == [(1000,), (3000,)]


def test_unordered_events_of_one_instant_make_an_empty_interval(project, store):
    define(project, store, "[[interval]]\nname = 'tab'\nstart = 'open'\nend = 'close'\n")
    write_events(store, [Event("close", NOON, 1, "browser"), Event("open", NOON, 2, "browser")])
    assert store.query("SELECT status, duration_ms FROM intervals").rows == [("closed", 0)]


def test_a_logout_that_is_sent_twice_at_once_closes_an_interval(project, store):
    define(project, store, "[[interval]]\nname = 'visit'\nstart = 'login'\nclosed_by = 'logout'\n")
    write_events(store, [Event(name, NOON, id, "browser") for id, name in enumerate(["login", "logout", "logout"])])
    assert store.query("SELECT status FROM interval_times(name = 'visit')").rows == [("closed",)]


def test_an_event_still_pairs_after_a_feature_has_renamed_it(project, store):
    text = "[[interval]]\nname = 'tab'\nstart = 'a'\nend = 'b'\n[[feature]]\nname = 'open'\nevents = ['a']"
    workspace_on(store, read_config(project.write("footfall.toml", text)))
    write_events(store, [Event("a", NOON, 1, "log"), Event("b", NOON + SECOND, 2, "log")])
    assert store.query("SELECT status, duration_ms FROM intervals").rows == [("closed", 1000)]


def test_is_empty_without_rules(project, store):
    define(project, store, "")
    write_events(store, [Event("", NOON, 1, "log")])
    assert (
        store.query("SELECT name, customer, user, start, end, duration_ms, attributes, status FROM intervals").rows
        == []
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = 'a'\nstart = 's'", "interval #1: nothing ends"),
        ("name = 'a'\nstart = []\nend = 'e'", "start names no event"),
        ("name = 'a'\nstart = 's'\nend = 'e'\ntimeout = '8'", "not a length of time"),
        ("name = 'a'\nstart = 's'\nend = 'e'\nkeys = ['x']", "did you mean 'key'"),
        (
            "name = 'a'\nstart = 's'\nend = 'e'\n[[interval]]\nname = 'a'\nstart = 's'\nend = 'e'",
            "2 intervals are named 'a'",
        ),
    ],
)
def test_a_wrong_rule_is_named(project, store, text, message):
    with pytest.raises(UsageError, match=message):
        define(project, store, f"[[interval]]\n{text}\n")
