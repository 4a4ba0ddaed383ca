import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footfall_agent.masks import MASKS
from footfall_agent.pseudonyms import person
from footfall_analyzer.events.privacy import MASK_PARAMETERS, masked
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.events.writer import Batch, retract, write
from footfall_analyzer.store import StoreError

NOON = int(datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp()) * 10**6


def event(id=1, name="search", **fields):
    return Event(name, NOON + id, id, "otlp", **fields)


def test_an_event_keeps_every_field(any_store):
    fields = {"service": "shop", "customer": "acme", "duration_ms": 1.5, "error": "KeyError", "origin": "web-1"}
    ids = {"trace_id": 0x0B8EFFF798038103D269B633813FC600, "span_id": 5, "parent_id": 0xFF << 56}
    write_events(any_store, [event(attributes={"page": "it's\t\\ é"}, **fields, **ids)])
    (stored,) = any_store.query("SELECT * FROM events").records()
    assert stored | fields == stored
    assert stored["time"] == datetime(2026, 3, 2, 12, 0, 0, 1, UTC)
    assert (stored["user"], stored["attributes"]) == ("", {"page": "it's\t\\ é"})
    assert [int(stored[name], 16) for name in ids] == list(ids.values())
    assert [len(stored[name]) for name in ids] == [32, 16, 16]


def test_events_written_again_in_other_batches_count_once(any_store):
    events = [event(id, user=f"user{id % 7}" * (id % 2)) for id in range(300)]
    for batch in (events[:200], events[100:], events, events[:1] * 3):
        write_events(any_store, batch)
    assert any_store.query("SELECT count(), uniqExact(time) FROM events").rows == [(300, 300)]


def test_a_retracted_event_is_gone_until_it_is_written_again(any_store):
    events = [event(id, stream=id % 2, user=f"user{id}") for id in range(20)]
    write_events(any_store, events)
    retract(any_store, "stream = {stream:UInt64}", {"stream": 1})
    assert any_store.query("SELECT count() FROM events").rows == [(10,)]
    write_events(any_store, events[:4])
    assert any_store.query("SELECT count() FROM events").rows == [(12,)]


def test_one_name_at_two_customers_is_two_people(any_store, project):
    write_events(any_store, [event(1, customer="acme", user="zoë.admin"), event(2, customer="zeta", user="zoë.admin")])
    assert any_store.query("SELECT uniqExact(user) FROM events").rows == [(2,)]
    assert any_store.query("SELECT DISTINCT person FROM event_rows").rows == [(person(any_store.key, "zoë.admin"),)]
    assert not project.holds("zoë.admin")


def test_addresses_are_masked_except_in_safe_attributes(store):
    attributes = {"note": "bo@example.org at 203.0.113.9", "build": "10.2.0.1", "message": "raw", "bo@example.org": "x"}
    attributes |= {"status": "ask bo@example.org", "os_version": "14.0.2.1"}
    write_events(store, [event(name="mail to bo@example.org", attributes=attributes)], safe=["build"])
    expected = {"note": "<email> at <ip>", "build": "10.2.0.1", "<email>": "x"}
    expected |= {"status": "ask <email>", "os_version": "14.0.2.1"}
    assert store.query("SELECT name, attributes FROM events").rows == [("mail to <email>", expected)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<zoë.o'hara+x@exämple.co.uk>", "<<email>>"),
        ("to=bo%40example.org&x", "to=<email>&x"),
        ("[2001:db8::7]:443, ::1, fe80:0:0:0:0:0:0:1", "[<ip>]:443, <ip>, <ip>"),
        ("12:30:45 std::vector 3.14.4 a@b", "12:30:45 std::vector 3.14.4 a@b"),
    ],
)
def test_masks_hide_addresses_and_leave_lookalikes(store, text, expected):
    assert store.query(f"SELECT {masked('{text:String}')}", {"text": text, **MASK_PARAMETERS}).rows == [(expected,)]


def test_the_engine_masks_as_python_does(store):
    @settings(max_examples=200)
    @given(st.lists(st.sampled_from([*"a é@.:1f-_", "10.", "::", "%40", "b.c", "2001:"]), max_size=14).map("".join))
    def agree(text):
        expected = text
        for pattern, mask in MASKS:
            expected = re.sub(pattern, mask, expected, flags=re.ASCII)
        assert store.query(f"SELECT {masked('{t:String}')}", {"t": text, **MASK_PARAMETERS}).rows == [(expected,)]

    agree()


def test_a_failure_does_not_show_the_key(store):
    batch = Batch("SELECT 'x' AS name, now() AS time, 1 AS id, 'log' AS source, [1] AS user", ("name", "time", "user"))
    with pytest.raises(StoreError) as failure:
        write(store, batch)
    assert store.key.hex() not in str(failure.value).lower()
