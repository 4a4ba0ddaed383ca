import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footfall_analyzer.events.rows import Event
from footfall_collector import once
from footfall_collector.intake import Malformed
from footfall_collector.json_events import Delivery, decode_events
from tests.serving import serving

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)


def decoded(events, **delivery):
    body = events if isinstance(events, bytes) else json.dumps(events, default=datetime.isoformat).encode()
    return decode_events(body, Delivery(b"k" * 32, "browser", received=int(NOW.timestamp()) * 10**6, **delivery))


def test_the_request_adds_browser_system_and_language_but_no_address(server, stored, module_project):
    event = {"name": "described", "customer": "acme", "visitor": "visitor-17", "properties": {"page": "home"}}
    headers = {"user_agent": FIREFOX, "accept_language": "nl-BE,nl;q=0.9", "x_forwarded_for": "203.0.113.9"}
    assert server.http("/v1/events", event, **headers).status == 204
    described = {"browser": "Firefox", "browser_version": "128", "os": "Linux", "bot": "false", "language": "nl-BE"}
    assert stored("source, customer, user != '', attributes", "name = 'described'") == [
        ("browser", "acme", 1, described | {"page": "home"})
    ]
    assert not module_project.holds("visitor-17")


def test_half_an_emoji_costs_only_itself():
    [event] = decoded({"name": "cut", "properties": {"text": "\ude00 😀 \\ud83d \ud83d"}})
    assert event.attributes == {"text": "\ufffd 😀 \\ud83d \ufffd"}


def test_an_empty_list_stands_for_no_properties():
    assert decoded({"name": "bare", "properties": []})[0].attributes == {}


def test_a_path_does_not_name_its_user():
    [event] = decoded({"name": "view", "user": "bo", "properties": {"page": "/bo/boards?by=bo", "ratio": "bo/2"}})
    assert event.attributes == {"page": "/:user/boards", "ratio": "bo/2"}


def test_bots_are_marked(server, stored):
    server.http("/v1/events", {"name": "crawled"}, user_agent="Mozilla/5.0 (compatible; Googlebot/2.1)")
    assert stored("attributes['bot']", "name = 'crawled'") == [("true",)]


def test_global_privacy_control_is_honoured(server, stored):
    assert server.http("/v1/events", {"name": "opted out"}, sec_gpc="1").status == 204
    assert stored("name", "name = 'opted out'") == []


def test_each_of_many_concurrent_requests_is_stored_when_it_is_answered(server, stored):
    def send(number):
        return server.http("/v1/events", {"name": "crowd", "id": number % 150}).status

    with ThreadPoolExecutor(50) as pool:
        assert set(pool.map(send, range(300))) == {204}
    assert stored("count()", "name = 'crowd'") == [(150,)]


def test_an_id_counts_once_after_a_kill_and_on_another_collector(project):
    events = [
        {"name": "view", "id": "a"},
        {"name": "view", "id": "b", "time": NOW.isoformat(), "sent": NOW.isoformat()},
    ]
    with serving(project) as first, serving(project) as second:
        assert first.http("/v1/events", events).status == 204
        before = project.sql("SELECT time FROM events ORDER BY time")
        first.kill()
        assert second.http("/v1/events", events).status == 204
    assert len(before) == 2
    assert project.sql("SELECT time FROM events ORDER BY time") == before


def test_writers_that_race_with_one_id_leave_the_earliest(any_store, monkeypatch):
    all_have_looked, look = threading.Barrier(3), once._claims

    def look_together(store, ids, at_least=1):
        found = look(store, ids, at_least)
        if at_least == 1:
            all_have_looked.wait()
        return found

    def deliver(second):
        once.write_once(any_store, [Event("raced", second * 10**6, id, "browser") for id in (1, 2**64 - 1)])

    with monkeypatch.context() as patch, ThreadPoolExecutor(3) as pool:
        patch.setattr(once, "_claims", look_together)
        list(pool.map(deliver, [1_700_000_002, 1_700_000_001, 1_800_000_000]))
    deliver(1_600_000_000)
    assert any_store.query("SELECT toUnixTimestamp(time) FROM events").rows == [(1_700_000_001,)] * 2


def test_the_longest_list_can_be_sent_twice(any_store):
    events = decoded([{"name": "many", "id": number} for number in range(10_000)])
    for _ in range(2):
        once.write_once(any_store, events)
    assert any_store.query("SELECT count() FROM events").rows == [(10_000,)]


def test_what_tells_events_apart():
    def distinct(*bodies, **delivery):
        return len({event.id for body in bodies for event in decoded(body, **delivery)})

    plain, timed = {"name": "a"}, {"name": "a", "time": NOW}
    assert distinct(plain, plain, [plain, plain]) == 4
    assert distinct([timed, timed], [timed, timed]) == 2
    assert distinct([plain, plain], [plain, plain], receipt="message 1") == 2
    assert distinct(plain | {"id": 0}, timed | {"id": "0"}, {"name": " a ", "id": 0}) == 1
    assert distinct(*({"name": "a", "id": 1, "customer": customer} for customer in "xy")) == 2


@pytest.mark.parametrize(
    ("time", "sent", "expected"),
    [(-3600, None, -3600), (-5, -3, -5), (86_400 - 5, 86_400, -5), (-(10**9) - 5, -(10**9), -5), (86_400, None, 0)],
)
def test_a_wrong_clock_is_corrected(time, sent, expected):
    event = {"name": "a", "time": NOW + timedelta(seconds=time), "sent": sent and NOW + timedelta(seconds=sent)}
    assert decoded(event)[0].time == (NOW.timestamp() + expected) * 10**6


def test_properties_become_flat_text_without_what_identifies():
    properties = {"on": True, "n": 2, "none": None, "tags": ["a", 1], "from": "https://a.example/b?token=1"}
    properties |= {"cart": {"items": [{"sku": 5}], "email": "bo"}, "user": "bo", "userName": "bo"}
    assert decoded({"name": "a", "properties": properties})[0].attributes == {
        "on": "true",
        "n": "2",
        "tags": '["a",1]',
        "from": "https://a.example/b",
        "cart.items.0.sku": "5",
    }


def test_a_name_identifies_however_its_words_are_joined():
    dropped = ["accessToken", "clientIP", "homePhone", "ownerFirstName", "user-id", "api-key", "Last Name", "$email"]
    kept = ["zip", "ZIP", "toolTip", "isMicrophone", "tokenCount", "fileName"]
    assert list(decoded({"name": "a", "properties": dict.fromkeys(dropped + kept, "x")})[0].attributes) == kept


def test_what_is_inside_an_identifying_property_is_dropped_unless_it_is_safe():
    properties = {"user": {"login": "bo", "plan": "pro"}, "cookies": [{"value": "x"}], "phone": {"home": {"a": 1}}}
    assert decoded({"name": "a", "properties": properties}, safe=["user.plan"])[0].attributes == {"user.plan": "pro"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "truncated"),
        (b'{"name": "\xff"}', "UTF-8"),
        (b'{"name": "a", "properties": {"a": ' + b"[" * 1_000_000, "nested too deeply"),
        ([{"name": "a"}, {}], r"`name` - at `\$\[1]`"),
        ({"name": " "}, r"\$.name"),
        ({"name": "a", "time": "2026-03-02T09:00:00"}, "timezone"),
        ({"name": "a", "properties": {"a": json.loads("[" * 20 + "]" * 20)}}, "8 levels"),
        ([{"name": "a", "properties": dict.fromkeys(range(300), 1)}], r"256 attributes - at `\$\[0].properties`"),
        ({"name": "a", "properties": {"essay": "x" * 9000}}, "characters in `essay`"),
        ([{"name": "a"}] * 10_001, "10000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_with_the_cause_and_the_place(body, message):
    with pytest.raises(Malformed, match=message):
        decoded(body)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.datetimes(timezones=st.just(UTC)),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(["id", "time", "sent", "user", "duration_ms", "properties"]), JSON, max_size=2))
def test_any_json_is_refused_or_gives_an_event_that_fits_the_store(fields):
    try:
        (event,) = decoded({"name": "a"} | fields)
    except Malformed:
        return
    assert 946_684_800 <= event.time / 10**6 <= NOW.timestamp() + 300
    assert all(isinstance(value, str) for value in [event.user, *event.attributes.values()])
