"""Kafka, through confluent-kafka: kafka://user:password@host:9092,host:9092/topic?group.id=footfall."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import confluent_kafka
from confluent_kafka import KafkaError, KafkaException, TopicPartition

from footfall_agent.errors import UsageError
from footfall_collector.endpoints import Endpoint
from footfall_collector.queues.brokers import BATCH_BYTES, BATCH_MESSAGES, TIMEOUT, Message
from footfall_collector.retries import DeliveryError, Refused, Rejected, Unreachable, connection_failure

DEFAULT_TOPIC = "footfall"
WAIT = 0.25

# What delivery rests on. A URL may set any other of librdkafka's properties.
_WRITER = {"acks": "all"}
_READER = {"enable.auto.commit": False, "enable.partition.eof": True}

_REFUSALS = {
    KafkaError._AUTHENTICATION,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.CLUSTER_AUTHORIZATION_FAILED,
}
_TOO_LARGE = {KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE}
_REBALANCED = {
    KafkaError.REBALANCE_IN_PROGRESS,
    KafkaError.ILLEGAL_GENERATION,
    KafkaError.UNKNOWN_MEMBER_ID,
    KafkaError._ASSIGNMENT_LOST,
}

# Failures come through callbacks too, and are reported once, without the URL's secrets.
_SILENT = logging.getLogger("librdkafka")
_SILENT.disabled = True


def check(endpoint: Endpoint) -> None:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,230}", _topic(endpoint)):
        raise UsageError(f"{endpoint}: a topic's name has up to 230 letters, digits, dots, hyphens and underscores")
    for option in endpoint.options.keys() & {*_WRITER, *_READER, "request.required.acks"}:
        raise UsageError(f"{endpoint}: {option} cannot be changed, since messages could be lost")


def _topic(endpoint: Endpoint) -> str:
    return endpoint.url.path.strip("/") or DEFAULT_TOPIC


class _Session:
    def __init__(self, endpoint: Endpoint, suffix: str = "") -> None:
        self._endpoint = endpoint
        self._topic = _topic(endpoint) + suffix
        self._cause: KafkaError | None = None
        self._failure: KafkaError | None = None

    def _client[T](self, kind: type[T], defaults: dict[str, Any], fixed: dict[str, Any]) -> T:
        endpoint, tls = self._endpoint, self._endpoint.tls
        settings: dict[str, Any] = {
            "bootstrap.servers": endpoint.hosts,
            "client.id": "footfall",
            "enable.metrics.push": False,
            "security.protocol": ("sasl_" if endpoint.user else "") + ("ssl" if endpoint.is_secure else "plaintext"),
        }
        if endpoint.user:
            settings |= {"sasl.mechanism": "PLAIN", "sasl.username": endpoint.user, "sasl.password": endpoint.password}
        files = {"ca": tls.ca_file, "certificate": tls.cert_file, "key": tls.key_file or tls.cert_file}
        settings |= {f"ssl.{name}.location": str(file) for name, file in files.items() if file}
        settings |= defaults | endpoint.options | fixed | {"logger": _SILENT, "error_cb": self._note}
        try:
            return kind(settings)  # type: ignore[call-arg]
        except KafkaException as error:
            raise UsageError(endpoint.explain(error.args[0].str())) from None
        except (TypeError, ValueError) as error:
            raise UsageError(endpoint.explain(error)) from None

    def _note(self, error: KafkaError) -> None:
        """librdkafka retries for ever, and tells only here that one broker has failed, or all of them."""
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._cause = error
        if error.code() == KafkaError._ALL_BROKERS_DOWN or error.code() in _REFUSALS or error.fatal():
            self._failure = self._cause or error

    def _translated(self, error: KafkaError) -> DeliveryError:
        if error.code() in _REFUSALS:
            return Refused(self._endpoint.explain(error.str()))
        if error.code() in _TOO_LARGE:
            return Rejected(self._endpoint.explain(error.str()))
        return connection_failure(self._endpoint, error.str())

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            raise self._translated(error.args[0]) from None
        if self._failure:
            raise self._translated(self._failure)


class Writer(_Session):
    def __init__(self, endpoint: Endpoint, suffix: str = "") -> None:
        super().__init__(endpoint, suffix)
        # The broker is the judge of size, and its default is 1 MiB.
        defaults = {"message.timeout.ms": int(TIMEOUT * 1000), "linger.ms": 0, "message.max.bytes": 32 << 20}
        self._producer = self._client(confluent_kafka.Producer, defaults, _WRITER)

    def publish(self, body: bytes) -> None:
        reports: list[KafkaError | None] = []
        with self._reporting():
            self._producer.poll(0)
            self._failure = None  # What went wrong while idle may have healed.
            self._producer.produce(self._topic, body, on_delivery=lambda error, _: reports.append(error))
            while not reports and not self._failure:
                self._producer.poll(WAIT)
            if reports:
                self._failure = reports[0]

    def close(self) -> None:
        self._producer.purge()
        self._producer.close()


class Reader(_Session):
    def __init__(self, endpoint: Endpoint, suffix: str = "") -> None:
        super().__init__(endpoint, suffix)
        defaults = {"group.id": "footfall", "auto.offset.reset": "earliest", "fetch.wait.max.ms": int(WAIT * 1000)}
        self._consumer = self._client(confluent_kafka.Consumer, defaults, _READER)
        self._unread: set[int] | None = None
        self._offsets: dict[int, int] = {}
        self._deadline = time.monotonic() + 4 * TIMEOUT  # A group waits 45 s for a member that was killed.
        self._consumer.subscribe([self._topic], on_assign=self._assigned, on_revoke=self._revoked)

    def _assigned(self, _: object, partitions: list[TopicPartition]) -> None:
        self._unread = (self._unread or set()) | {partition.partition for partition in partitions}

    def _revoked(self, _: object, partitions: list[TopicPartition]) -> None:
        # Their next owner starts from the last commit, and what is stored twice counts once.
        for partition in partitions:
            self._offsets.pop(partition.partition, None)
        self._unread, self._deadline = None, time.monotonic() + 4 * TIMEOUT

    def receive(self) -> list[Message]:
        batch: list[Message] = []
        size, until = 0, time.monotonic() + WAIT
        self._offsets = {}
        with self._reporting():
            while len(batch) < BATCH_MESSAGES and size < BATCH_BYTES and (wait := until - time.monotonic()) > 0:
                if (record := self._consumer.poll(wait)) is not None and (message := self._take(record)):
                    batch.append(message)
                    size += len(message.body)
        return batch

    def _take(self, record: confluent_kafka.Message) -> Message | None:
        partition, offset, unread = record.partition() or 0, record.offset() or 0, self._unread or set()
        if error := record.error():
            if error.code() != KafkaError._PARTITION_EOF:
                raise self._translated(error)
            unread.discard(partition)
            return None
        unread.add(partition)
        self._offsets[partition] = offset + 1
        milliseconds = record.timestamp()[1]
        # The time tells apart topics of one name, on another cluster or made anew, whose offsets start again.
        identity = f"{self._topic}/{partition}/{offset}/{milliseconds}"
        published = milliseconds * 1000 if milliseconds > 0 else None
        return Message(record.value() or b"", identity, published, place=f":{partition}:{offset}")

    def acknowledge(self) -> None:
        offsets = [TopicPartition(self._topic, partition, offset) for partition, offset in self._offsets.items()]
        try:
            for committed in self._consumer.commit(offsets=offsets, asynchronous=False) if offsets else ():
                if committed.error:
                    raise KafkaException(committed.error)
        except KafkaException as error:
            if error.args[0].code() not in _REBALANCED:
                raise self._translated(error.args[0]) from None

    def is_empty(self) -> bool:
        if self._unread is None and time.monotonic() > self._deadline:
            raise Unreachable(self._endpoint.explain("the group has not given out the topic's partitions"))
        return self._unread == set()

    def close(self) -> None:
        self._consumer.close()


open_writer = Writer
open_reader = Reader
