"""The places that take chunks. A URL's scheme and the protocol choose among them."""

from collections.abc import Sequence
from typing import Protocol

from footfall_agent.errors import UsageError
from footfall_agent.spool.chunks import Chunk
from footfall_collector.endpoints import Endpoint, Tls, parse_endpoint
from footfall_collector.queues.brokers import DRIVERS
from footfall_collector.ship.collector import Collector
from footfall_collector.ship.queue import Queue


class Destination(Protocol):
    """Its calls raise DeliveryError, and it can be used again afterwards."""

    endpoint: Endpoint
    at_once: int
    """How many threads may send at the same time."""

    def fingerprint(self) -> str | None:
        """That of the key on the other side, if it can be asked."""

    def send(self, chunk: Chunk) -> None:
        """Returns once the chunk is acknowledged."""

    def close(self) -> None: ...


def destinations(urls: Sequence[str], protocol: str, tls: Tls, home: str) -> list[Destination]:
    """Checks the URLs, and connects to none."""
    if protocol != "footfall":
        try:
            from footfall_collector.ship.otlp import backends

            return list(backends(urls, protocol, tls, home))
        except ModuleNotFoundError:
            raise UsageError("OpenTelemetry is not installed; run pip install 'footfall[otlp]'") from None
    if not urls:
        raise UsageError("say where to ship: give --to URL, or set FOOTFALL_SHIP_TO")
    endpoints = [parse_endpoint(url, ["http", "https", *DRIVERS], tls, "--to") for url in urls]
    return [Queue(endpoint) if endpoint.url.scheme in DRIVERS else Collector(endpoint) for endpoint in endpoints]
