"""The `[[queue]]` tables of footfall.toml."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.config import Config, Name, Table, described, named_tables
from footfall_analyzer.variables import expanded_url
from footfall_collector.endpoints import Endpoint, Tls, parse_endpoint
from footfall_collector.queues.brokers import DRIVERS


class Queue(Table, frozen=True):
    """A RabbitMQ queue or a Kafka topic that `footfall consume` reads."""

    name: Annotated[Name, described("What the queue is called in commands and in `status`.")]
    url: Annotated[
        str, described("amqp[s]://host/vhost?queue=NAME or kafka[s]://host:9092/TOPIC. ${VAR} is filled in.")
    ]
    log: Annotated[str, described("The [[log]] whose raw lines the queue carries. Without it, JSON events.")] = ""
    customer: Annotated[str, described("All that the queue carries is filed under this customer.")] = ""
    ca_file: Annotated[str, described("A PEM file with the authority that vouches for the broker.")] = ""
    cert_file: Annotated[str, described("A PEM file with a certificate, for a broker that asks for one.")] = ""
    key_file: Annotated[str, described("A PEM file with its key, unless the certificate's file has it.")] = ""


QUEUES = named_tables("queue", tuple[Queue, ...])


@dataclass(frozen=True, slots=True)
class Source:
    """A queue, ready to be read."""

    name: str
    endpoint: Endpoint
    log: str = ""
    customer: str = ""

    @property
    def identity(self) -> str:
        """The same for every consumer of the queue, whatever it calls it and whichever host it goes through."""
        return f"{self.endpoint.url.path.strip('/')}?{self.endpoint.options.get('queue', '')}"


def configured_sources(config: Config, names: Sequence[str]) -> list[Source]:
    """The named queues, or all of them."""
    queues = config.get(QUEUES)
    known = [queue.name for queue in queues]
    if not queues:
        raise UsageError(f"{config.path} has no [[queue]]; add one, or give --from URL")
    for name in set(names) - set(known):
        raise UsageError(f"{config.path} has no queue {name!r}{suggestion(name, known)}")
    return [_source(config, queue) for queue in queues if not names or queue.name in names]


def typed_source(url: str) -> Source:
    endpoint = parse_endpoint(url, DRIVERS, Tls(), "--from")
    return Source(str(endpoint), endpoint)


def _source(config: Config, queue: Queue) -> Source:
    place = f"{config.path}: queue {queue.name!r}"
    try:
        url = expanded_url(queue.url)
    except ValueError as error:
        raise UsageError(f"{place}: {error}") from None
    files = (queue.ca_file, queue.cert_file, queue.key_file)
    tls = Tls(*(config.folder / Path(file).expanduser() if file else None for file in files))
    return Source(queue.name, parse_endpoint(url, DRIVERS, tls, place), queue.log, queue.customer)
