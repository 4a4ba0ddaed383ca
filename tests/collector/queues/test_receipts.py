import uuid

from hypothesis import given, settings
from hypothesis import strategies as st

from footfall_collector.queues.brokers import Message
from footfall_collector.queues.receipts import Receipts

DEATHS = ["before the receipts", "after storing", None]


@settings(max_examples=12)
@given(st.lists(st.tuples(st.lists(st.sampled_from([b"a", b"b"]), max_size=3), st.sampled_from(DEATHS)), max_size=4))
def test_each_published_message_gets_one_id_wherever_the_consumer_dies(store, rounds):
    queue, unacknowledged, stored = uuid.uuid4().hex, [], {}
    for published, death in [*rounds, ([], None)]:
        batch = [Message(body, redelivered=True) for body in unacknowledged] + list(map(Message, published))
        unacknowledged += published
        if death != "before the receipts":
            receipts = Receipts(store, queue, batch)
            receipts.open()
            stored |= zip(receipts.ids, (message.body for message in batch), strict=True)
            if not death:
                unacknowledged = []
                receipts.settle()
    assert sorted(stored.values()) == sorted(body for published, _ in rounds for body in published)


def test_receipts_are_taken_over_until_they_are_settled(any_store):
    first = Receipts(any_store, "queue", [Message(b"a"), Message(b"a")])
    first.open()
    again = Receipts(any_store, "queue", [Message(b"a", redelivered=True)] * 2)
    assert sorted(again.ids) == sorted(first.ids)
    again.settle()
    assert Receipts(any_store, "queue", [Message(b"a", redelivered=True)]).ids[0] not in first.ids


def test_a_publishers_id_counts_together_with_the_body(store):
    messages = [Message(b"a", "1"), Message(b"a", "1"), Message(b"b", "1"), Message(b"a", "2")]
    first, repeat, *others = Receipts(store, "queue", messages).ids
    assert first == repeat
    assert len({first, *others}) == 3
