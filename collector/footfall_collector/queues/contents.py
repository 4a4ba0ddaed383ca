"""Stores what messages hold: shipped spans, JSON events, or the raw lines of a configured log."""

import os
from collections import Counter
from collections.abc import Mapping
from compression import zstd
from dataclasses import dataclass, field
from datetime import UTC, datetime

from footfall_agent.errors import FootfallError
from footfall_agent.pseudonyms import fingerprint
from footfall_agent.spool.chunks import MAX_CHUNK_BYTES, Chunk
from footfall_analyzer.config import PRIVACY, Config
from footfall_analyzer.drain import store_chunks
from footfall_analyzer.events.losses import LossRow, write_losses
from footfall_analyzer.events.privacy import keyed_id
from footfall_analyzer.events.rows import Event
from footfall_analyzer.logs.config import log_named
from footfall_analyzer.logs.queued import store_lines
from footfall_analyzer.store import Store, StoreError, StoreUnavailable
from footfall_collector.intake import EARLIEST_SECOND, Malformed
from footfall_collector.json_events import Delivery, decode_events
from footfall_collector.once import write_once
from footfall_collector.queues.brokers import Message
from footfall_collector.queues.settings import Source

MAX_MESSAGE_BYTES = MAX_CHUNK_BYTES
SET_ASIDE = "set aside in the broker; see footfall consume --held"

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # Neither JSON nor a line of text starts so.


class Unreadable(Exception):
    """No consumer could ever store this message. The reason quotes nothing from it."""


class NotNow(Exception):
    """This consumer cannot store the message, but one with another key or version could."""


@dataclass(frozen=True, slots=True)
class Decoded:
    id: int
    message: Message
    content: Chunk | list[Event] | bytes


@dataclass(slots=True)
class Outcome:
    """What became of a batch."""

    counts: Counter[str] = field(default_factory=Counter)
    unreadable: list[tuple[int, Message, str]] = field(default_factory=list)
    set_aside: list[tuple[Message, str]] = field(default_factory=list)


class Contents:
    def __init__(self, config: Config, source: Source, *, held: bool = False, without_users: bool = False) -> None:
        self.source = source
        self.held = held
        self._without_users = without_users
        self._log = log_named(config, source.log) if source.log else None
        self._safe = config.get(PRIVACY).safe
        self._default_customer = os.environ.get("FOOTFALL_CUSTOMER", "")

    def store(self, store: Store, messages: Mapping[int, Message]) -> Outcome:
        """Store the messages, which are given by their receipts, and count the bad ones. It is harmless to repeat."""
        outcome, waiting, size = Outcome(), [], 0
        for id, message in messages.items():
            try:
                waiting.append(decoded := Decoded(id, message, self._decode(store.key, id, message)))
            except Unreadable as reason:
                outcome.unreadable.append((id, message, str(reason)))
            except NotNow as reason:
                outcome.set_aside.append((message, str(reason)))
            else:
                size += len(decoded.content.records) if isinstance(decoded.content, Chunk) else 0
                if size > MAX_MESSAGE_BYTES:  # Small messages can unpack into large chunks.
                    self._write_or_split(store, waiting, outcome)
                    waiting, size = [], 0
        self._write_or_split(store, waiting, outcome)
        self._count_losses(store, messages, outcome)
        return outcome

    def _decode(self, key: bytes, id: int, message: Message) -> Chunk | list[Event] | bytes:
        if len(message.body) > MAX_MESSAGE_BYTES:
            raise Unreadable(f"a message is larger than {MAX_MESSAGE_BYTES >> 20} MiB")
        if message.body.startswith(_ZSTD_MAGIC):
            return self._chunk(key, message.body)
        if self._log:
            return message.body
        delivery = Delivery(
            key, "queue", self.source.customer, self._default_customer, safe=self._safe, receipt=str(id)
        )
        if message.time and EARLIEST_SECOND * 1_000_000 <= message.time < delivery.received:
            delivery.received = message.time
        try:
            events = decode_events(message.body, delivery)
        except Malformed:
            raise Unreadable("a message is not an event in JSON, or a list of them") from None
        for event in events:
            event.origin = self._origin(message)
        return events

    def _chunk(self, key: bytes, body: bytes) -> Chunk:
        decompressor = zstd.ZstdDecompressor()
        try:
            data = decompressor.decompress(body, MAX_CHUNK_BYTES + 1)
            if not decompressor.eof:
                raise zstd.ZstdError
            chunk = Chunk.parse(data)
        except zstd.ZstdError:
            raise Unreadable("a compressed message is damaged or too large") from None
        except FootfallError as error:  # It may be in a later format.
            raise NotNow(error) from None
        if self.source.customer:
            chunk = chunk.filed_under(self.source.customer)
        if chunk.process.fingerprint in ("", fingerprint(key)):
            return chunk
        if self._without_users:
            return chunk.without_users()
        raise NotNow(
            "its spans were made with another key, so each person would count twice."
            " Set FOOTFALL_KEY to the fleet's key, or store them without their users with --without-users"
        )

    def _write_or_split(self, store: Store, batch: list[Decoded], outcome: Outcome) -> None:
        """If the engine refuses a batch, halve it until the message to blame is alone."""
        try:
            outcome.counts += self._write(store, batch)
        except StoreUnavailable:
            raise
        except StoreError:
            if len(batch) > 1:
                self._write_or_split(store, batch[: len(batch) // 2], outcome)
                self._write_or_split(store, batch[len(batch) // 2 :], outcome)
            else:
                # A store that takes no write at all fails here too, and the messages stay in their queue.
                write_losses(store, [self._set_aside_loss(store.key, batch[0].message, 0)])
                outcome.set_aside.append((batch[0].message, "the store refused it"))

    def _write(self, store: Store, batch: list[Decoded]) -> Counter[str]:
        counts: Counter[str] = Counter()
        if chunks := [each.content for each in batch if isinstance(each.content, Chunk)]:
            counts["events"] += store_chunks(store, chunks)
        if events := [event for each in batch if isinstance(each.content, list) for event in each.content]:
            write_once(store, events, self._safe)
            counts["events"] += len(events)
        if self._log and (lines := [(each.id, each.content) for each in batch if isinstance(each.content, bytes)]):
            tally = store_lines(store, self._log, self.source.customer, lines, self._safe, self.source.name)
            counts += Counter(events=tally.events, lines=tally.rejected)
        return counts

    def _count_losses(self, store: Store, messages: Mapping[int, Message], outcome: Outcome) -> None:
        rows = [self._loss(id, message, reason, 1) for id, message, reason in outcome.unreadable]
        rows += [self._set_aside_loss(store.key, message, 1) for message, _ in outcome.set_aside]
        if self.held:
            released = {*messages.values()} - {message for message, _ in outcome.set_aside}
            rows += [self._set_aside_loss(store.key, message, 0) for message in released]
        write_losses(store, rows)

    def _set_aside_loss(self, key: bytes, message: Message, count: int) -> LossRow:
        # Only the body stays the same in the other queue. A chunk names nobody, and may be read under another key.
        id = keyed_id(b"" if message.body.startswith(_ZSTD_MAGIC) else key, message.body)
        return self._loss(id, message, SET_ASIDE, count)

    def _loss(self, id: int, message: Message, reason: str, count: int) -> LossRow:
        return LossRow(
            source="queue",
            customer=self.source.customer,
            reason=reason,
            origin=self._origin(message),
            id=id,
            time=datetime.now(UTC),
            count=count,
        )

    def _origin(self, message: Message) -> str:
        return f"{self.source.name}{message.place}"
