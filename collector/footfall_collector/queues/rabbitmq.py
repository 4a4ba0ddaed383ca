"""RabbitMQ, through aio-pika: amqp://user:password@host:5672/vhost?queue=footfall."""

import asyncio
import logging
import threading
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache
from typing import Any

import aio_pika
from aio_pika.abc import AbstractConnection, AbstractIncomingMessage
from aio_pika.connection import make_url
from aiormq import exceptions

from footfall_agent.errors import UsageError, suggestion
from footfall_collector.endpoints import Endpoint
from footfall_collector.queues.brokers import BATCH_BYTES, BATCH_MESSAGES, TIMEOUT, Message
from footfall_collector.queues.properties import forgive_odd_properties
from footfall_collector.retries import DeliveryError, Refused, Unreachable, connection_failure

OPTIONS = ["auth", "heartbeat", "name", "queue"]
DEFAULT_QUEUE = "footfall"
FIRST_PREFETCH = 32
WAIT = 0.25

_FAILURES = (exceptions.AMQPError, OSError, RuntimeError, asyncio.CancelledError)
_REFUSALS = (
    exceptions.AuthenticationError,
    exceptions.ProbableAuthenticationError,
    exceptions.ChannelAccessRefused,
    exceptions.ConnectionNotAllowed,
)

# Every failure is raised too, and is reported once, without the URL's secrets.
for _library in ("aio_pika", "aiormq"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def check(endpoint: Endpoint) -> None:
    for option in endpoint.options.keys() - OPTIONS:
        raise UsageError(f"{endpoint}: unknown option {option!r}{suggestion(option, OPTIONS)}")
    if len(endpoint.options.get("queue", "").encode()) > 200:
        raise UsageError(f"{endpoint}: the queue's name is longer than 200 bytes")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """A loop that always runs, so that heartbeats go on while the caller sleeps or waits for the store."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="rabbitmq", daemon=True).start()
    return loop


class _Session:
    """One connection with one channel, to a queue that is made, durable, if it is missing."""

    def __init__(self, endpoint: Endpoint, suffix: str = "") -> None:
        self._endpoint = endpoint
        self._name = endpoint.options.get("queue", DEFAULT_QUEUE) + suffix
        self._connection: AbstractConnection | None = None
        try:
            self._run(self._connect())
        except DeliveryError:
            self.close()
            raise

    async def _connect(self) -> None:
        context = self._endpoint.tls.context() if self._endpoint.is_secure else None
        self._connection = aio_pika.Connection(make_url(self._endpoint.url.geturl()), ssl_context=context)
        try:
            await self._connection.connect()
        except exceptions.InvalidFrameError as error:
            if "OpenOk" not in str(error):
                raise
            raise Refused(self._endpoint.explain("the virtual host is missing, or closed to this user")) from None
        # Looking first leaves a queue that an administrator made, of any type, as it is.
        for passive in (True, False):
            self._channel = await self._connection.channel(on_return_raises=True)
            try:
                self._queue = await self._channel.declare_queue(self._name, durable=True, passive=passive)
                return
            except exceptions.ChannelNotFoundEntity:
                if not passive:
                    raise

    def _run[T](self, call: Coroutine[Any, Any, T], timeout: float = TIMEOUT) -> T:
        async def guarded() -> T:
            try:
                return await asyncio.wait_for(call, timeout)
            except TimeoutError:
                raise Unreachable(self._endpoint.explain(f"no answer in {timeout:.0f} s")) from None
            except exceptions.DeliveryError:  # Its text holds the whole message.
                raise Unreachable(self._endpoint.explain("the queue is full, or was deleted")) from None
            except exceptions.ChannelInvalidStateError:
                raise Unreachable(self._endpoint.explain("the connection was lost")) from None
            except _REFUSALS as error:
                raise Refused(self._endpoint.explain(error)) from None
            except _FAILURES as error:
                raise connection_failure(self._endpoint, error.__cause__ or error) from None

        return asyncio.run_coroutine_threadsafe(guarded(), _loop()).result()

    def close(self) -> None:
        if self._connection:
            with suppress(DeliveryError):
                self._run(self._connection.close(), timeout=5)


class Writer(_Session):
    def publish(self, body: bytes) -> None:
        message = aio_pika.Message(body, delivery_mode=aio_pika.DeliveryMode.PERSISTENT)
        self._run(self._publish(message))

    async def _publish(self, message: aio_pika.Message) -> None:
        await self._channel.default_exchange.publish(message, self._name, mandatory=True)


class Reader(_Session):
    """Subscribes for one batch at a time.

    So every message that is out of the queue is in the batch, which the receipts rely on, and the size of the
    next batch can follow from the size of the last one's messages.
    """

    def __init__(self, endpoint: Endpoint, suffix: str = "") -> None:
        super().__init__(endpoint, suffix)
        forgive_odd_properties()
        self._prefetch = FIRST_PREFETCH
        self._batch: list[AbstractIncomingMessage] = []

    def receive(self) -> list[Message]:
        self._batch = self._run(self._receive())
        if self._batch:
            fitting = BATCH_BYTES * len(self._batch) // (1 + sum(len(message.body) for message in self._batch))
            self._prefetch = max(1, min(fitting, BATCH_MESSAGES, self._prefetch * 8))
        return list(map(_message, self._batch))

    async def _receive(self) -> list[AbstractIncomingMessage]:
        batch: list[AbstractIncomingMessage] = []
        full = asyncio.Event()

        async def take(message: AbstractIncomingMessage) -> None:
            batch.append(message)
            if len(batch) >= self._prefetch:
                full.set()

        await self._channel.set_qos(self._prefetch)
        tag = await self._queue.consume(take)
        with suppress(TimeoutError):
            await asyncio.wait_for(full.wait(), WAIT)
        await self._queue.cancel(tag)
        await self._waiting()  # A round trip, by whose end every delivery has been handed over.
        return batch

    def acknowledge(self) -> None:
        self._run(self._acknowledge())

    async def _acknowledge(self) -> None:
        await max(self._batch, key=lambda message: message.delivery_tag or 0).ack(multiple=True)
        await self._waiting()  # An acknowledgement has no reply, but the queue answers in order.

    def is_empty(self) -> bool:
        return not self._run(self._waiting())

    async def _waiting(self) -> int:
        return (await self._queue.declare()).message_count or 0


def _message(message: AbstractIncomingMessage) -> Message:
    time = round(message.timestamp.timestamp() * 1e6) if message.timestamp else None
    return Message(message.body, message.message_id or "", time, bool(message.redelivered))


open_writer = Writer
open_reader = Reader
