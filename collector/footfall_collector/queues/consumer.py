"""Reads queues into the store. A batch is acknowledged only after it is stored."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import structlog

from footfall_agent.errors import UsageError
from footfall_analyzer.store import Store, StoreUnavailable
from footfall_collector.queues.brokers import Message, Reader, driver_for
from footfall_collector.queues.contents import Contents
from footfall_collector.queues.receipts import Receipts
from footfall_collector.retries import Backoff, DeliveryError, Unreachable

HELD = ".held"

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Plan:
    stop: threading.Event
    follow: bool = False
    patience: float = 15
    """Without `follow`, the seconds of failures in a row after which to give up."""


class Consumer:
    def __init__(self, store: Store, contents: Contents, plan: Plan) -> None:
        self.counts: Counter[str] = Counter()
        self.source = contents.source
        self._store = store
        self._contents = contents
        self._plan = plan
        self._driver = driver_for(self.source.endpoint)
        self._put_back: dict[int, str] = {}
        """When reading held messages: why each that still cannot be stored cannot, by the hash of its body."""
        self._has_worked = False
        self._backoff = Backoff()

    def run(self) -> None:
        while not self._plan.stop.is_set():
            try:
                suffix = HELD if self._contents.held else ""
                with closing(self._driver.open_reader(self.source.endpoint, suffix)) as reader:
                    return self._read(reader)
            except DeliveryError as error:
                # A set-up that has never worked ends at once, so that whoever starts it finds out.
                if not isinstance(error, Unreachable) and not (self._plan.follow and self._has_worked):
                    raise
                self._wait_after(error)
        return None

    def _read(self, reader: Reader) -> None:
        while not self._plan.stop.is_set():
            messages = reader.receive()
            has_come_round = bool(messages) and all(hash(message.body) in self._put_back for message in messages)
            if messages and not has_come_round:
                self._take(reader, messages)
            is_empty = reader.is_empty()
            if self._put_back and (has_come_round or is_empty):
                reason = next(iter(self._put_back.values()))
                raise UsageError(
                    f"{self.source.name}: messages still held: {len(self._put_back):,}. The first: {reason}"
                )
            if messages or is_empty:
                self._has_worked = True
                self._backoff.succeeded()
            if is_empty and not self._plan.follow:
                return

    def _take(self, reader: Reader, messages: list[Message]) -> None:
        receipts = self._persist(partial(Receipts, self._store, self.source.identity, messages))
        self._persist(receipts.open)
        by_receipt = dict(zip(receipts.ids, messages, strict=True))
        outcome = self._persist(partial(self._contents.store, self._store, by_receipt))
        if outcome.set_aside:
            with closing(self._driver.open_writer(self.source.endpoint, HELD)) as writer:
                for message, _ in outcome.set_aside:
                    writer.publish(message.body)
        reader.acknowledge()
        self._persist(receipts.settle)
        self.counts += outcome.counts
        self.counts.update(messages=len(messages), unreadable=len(outcome.unreadable), held=len(outcome.set_aside))
        if self._contents.held:
            self._put_back |= {hash(message.body): reason for message, reason in outcome.set_aside}
            return
        for reason, count in Counter(reason for _, reason in outcome.set_aside).items():
            log.warning("set aside for `footfall consume --held`", queue=self.source.name, count=count, reason=reason)

    def _persist[T](self, step: Callable[[], T]) -> T:
        """Wait for the store with the batch in hand. RabbitMQ drops a message that is handed back too often."""
        while True:
            try:
                return step()
            except StoreUnavailable as error:
                self._wait_after(error)
                if self._plan.stop.is_set():
                    raise

    def _wait_after(self, error: DeliveryError | StoreUnavailable) -> None:
        seconds = self._backoff.failed(error)
        if self._plan.follow:
            log.warning("waiting", queue=self.source.name, reason=str(error), retry_in=round(seconds, 1))
        elif self._backoff.would_outlast(self._plan.patience, seconds):
            raise error
        self._plan.stop.wait(seconds)


def run_all(consumers: Sequence[Consumer], plan: Plan) -> None:
    """Side by side. When following, one that fails stops the others, so that the failure is seen."""
    with ThreadPoolExecutor(len(consumers)) as threads:
        running = [threads.submit(consumer.run) for consumer in consumers]
        if plan.follow:
            wait(running, return_when=FIRST_EXCEPTION)
            plan.stop.set()
    for finished in running:
        finished.result()
