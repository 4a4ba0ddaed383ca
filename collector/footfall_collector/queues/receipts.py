"""Gives each message an id that is the same when it is delivered again, and differs from its identical twin's.

A RabbitMQ message need not have one. But the broker says whether it may have been delivered before, so a first
delivery gets a new id, which is written down before the message is stored. A redelivery takes over the open receipt
of an identical message if there is one. Otherwise nothing of it was stored, and it gets a new id too.
"""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

from footfall_analyzer.events.privacy import keyed_id
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store
from footfall_analyzer.store.server import NUMBERS_PER_PARAMETER
from footfall_collector.queues.brokers import Message


class Receipts:
    """For one batch. `ids` follows the order of the messages."""

    def __init__(self, store: Store, queue: str, messages: Sequence[Message]) -> None:
        self._store = store
        digests = [_digest(store.key, queue, message) for message in messages]
        pairs = list(zip(messages, digests, strict=True))
        left_open = self._open({digest for message, digest in pairs if message.redelivered and not message.id})
        self.ids: list[int] = []
        self._issued: list[tuple[int, int]] = []
        for message, digest in pairs:
            if message.id:
                self.ids.append(digest)
            else:
                taken_over = message.redelivered and left_open[digest]
                self.ids.append(left_open[digest].pop() if taken_over else secrets.randbits(64))
                self._issued.append((digest, self.ids[-1]))

    def open(self) -> None:
        """Call this before any of the messages is stored."""
        self._write(settled=False)

    def settle(self) -> None:
        """Call this after the broker has the acknowledgement, and before it may deliver more."""
        self._write(settled=True)

    def _write(self, *, settled: bool) -> None:
        if self._issued:
            rows = [(digest, id, int(settled)) for digest, id in self._issued]
            self._store.insert("queue_receipts", ["digest", "id", "settled"], rows)

    def _open(self, digests: set[int]) -> defaultdict[int, list[int]]:
        """The open receipts of each digest, the latest last."""
        found = defaultdict(list)
        for some in batched(digests, NUMBERS_PER_PARAMETER, strict=False):
            for digest, id in self._store.query(sql_beside(__file__, "open_receipts"), {"digests": list(some)}).rows:
                found[digest].append(id)
        return found


def _digest(key: bytes, queue: str, message: Message) -> int:
    """The body counts too, since some publishers give all messages one id."""
    return keyed_id(key, f"{queue!r}{message.id!r}{message.time}:".encode() + message.body)
