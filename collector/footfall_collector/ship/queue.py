"""Sends chunks to a broker, each as one or more messages that `footfall consume` can store on their own."""

from collections.abc import Iterator
from compression import zstd
from dataclasses import replace

from footfall_agent.spool.chunks import Chunk
from footfall_agent.spool.layout import END
from footfall_collector.endpoints import Endpoint
from footfall_collector.queues.brokers import Writer, driver_for
from footfall_collector.retries import DeliveryError

MAX_MESSAGE_BYTES = 900_000  # Kafka takes 1 MiB by default, and RabbitMQ 16.


def messages(chunk: Chunk, limit: int = MAX_MESSAGE_BYTES) -> Iterator[bytes]:
    """The chunk compressed, and halved between two records until each piece fits."""
    body, records = zstd.compress(bytes(chunk), 1), chunk.records
    last = len(records) - len(END)
    cut = records.find(END, last // 2, last)
    cut = records.rfind(END, 0, max(last, 0)) if cut < 0 else cut
    if len(body) <= limit or cut < 0:
        yield body
    else:
        yield from messages(replace(chunk, records=records[: cut + len(END)]), limit)
        yield from messages(replace(chunk, records=records[cut + len(END) :], losses=[]), limit)


class Queue:
    at_once = 1

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._driver = driver_for(endpoint)
        self._writer: Writer | None = None

    def fingerprint(self) -> None:
        """A broker has no key. The consumer compares the one that each message names."""

    def send(self, chunk: Chunk) -> None:
        self._writer = self._writer or self._driver.open_writer(self.endpoint)
        try:
            for body in messages(chunk):
                self._writer.publish(body)
        except DeliveryError:
            self.close()
            raise

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None
