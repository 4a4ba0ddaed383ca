"""What Footfall asks of a broker. Each driver is an extra, and is imported only for its own URLs."""

import importlib
from dataclasses import dataclass
from typing import Protocol, cast

from footfall_agent.errors import UsageError
from footfall_collector.endpoints import Endpoint

DRIVERS = {"amqp": "rabbitmq", "amqps": "rabbitmq", "kafka": "kafka", "kafkas": "kafka"}
TIMEOUT = 30.0
BATCH_MESSAGES = 10_000
BATCH_BYTES = 8 << 20


@dataclass(frozen=True, slots=True)
class Message:
    body: bytes
    id: str = ""
    """The same in every delivery, if the broker or the publisher gave one."""
    time: int | None = None
    """When it was published, in microseconds since 1970, if that is known."""
    redelivered: bool = False
    place: str = ""
    """Where it can be found again, if the broker keeps it."""


class Writer(Protocol):
    def publish(self, body: bytes) -> None:
        """Returns once the broker has taken responsibility for the message."""

    def close(self) -> None: ...


class Reader(Protocol):
    def receive(self) -> list[Message]:
        """The next batch, or nothing after a short wait."""

    def acknowledge(self) -> None:
        """Tell the broker that the last batch need not be delivered again."""

    def is_empty(self) -> bool:
        """Whether all that was waiting has been received."""

    def close(self) -> None: ...


class Driver(Protocol):
    """A module. Its calls raise DeliveryError, after which a writer or reader is good only for closing."""

    def check(self, endpoint: Endpoint) -> None:
        """Raise UsageError for a URL that cannot work, without connecting."""

    def open_writer(self, endpoint: Endpoint, suffix: str = "") -> Writer:
        """Write to the URL's queue, or to the one whose name is longer by the suffix."""

    def open_reader(self, endpoint: Endpoint, suffix: str = "") -> Reader: ...


def driver_for(endpoint: Endpoint) -> Driver:
    name = DRIVERS[endpoint.url.scheme]
    try:
        driver = cast(Driver, importlib.import_module(f"footfall_collector.queues.{name}"))
    except ModuleNotFoundError:
        raise UsageError(f"{endpoint}: the driver is not installed; run pip install 'footfall[{name}]'") from None
    driver.check(endpoint)
    return driver
