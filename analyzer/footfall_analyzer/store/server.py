"""A store on a ClickHouse server, or on a cluster of them."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

import clickhouse_connect
from clickhouse_connect.driver.client import Client
from clickhouse_connect.driver.exceptions import DatabaseError, OperationalError

from footfall_agent.errors import UsageError
from footfall_analyzer.store import cluster
from footfall_analyzer.store.embedded import in_process
from footfall_analyzer.store.engine import Engine, Settings
from footfall_analyzer.store.schema import DATABASE, migrate

NUMBERS_PER_PARAMETER = 5000  # A server takes a parameter of at most 128 KiB.

_UNKNOWN_DATABASE = 81
_HOST = re.compile(r"([\w.-]+|\[[\w:.]+])(:[0-9]{1,5})?")
_NAME = re.compile(r"\w+", re.ASCII)
_TLS_OPTIONS = ("ca_cert", "client_cert", "client_cert_key", "server_host_name")


@dataclass(frozen=True, slots=True)
class Address:
    """http[s]://USER:PASSWORD@HOST:PORT[,HOST:PORT…][/DATABASE][?cluster=NAME]"""

    scheme: str
    login: str = field(repr=False)
    hosts: tuple[str, ...]
    database: str
    cluster: str
    options: str

    @classmethod
    def parse(cls, url: str) -> Self:
        # No message repeats a part of the URL: in one that is mistyped, any part may be the password.
        scheme, _, rest = url.strip().partition("://")
        login, _, rest = rest.rpartition("@")
        hosts, path = re.findall(r"([^/?]*)(.*)", rest)[0]
        parts = urlsplit(path)
        options = dict(parse_qsl(parts.query))
        database, name = parts.path.strip("/") or DATABASE, options.pop("cluster", "")
        address = cls(scheme, login, tuple(hosts.split(",")), database, name, urlencode(options))
        if scheme not in ("http", "https") or not all(map(_HOST.fullmatch, address.hosts)) or set(login) & set("/?#[]"):
            problem = "write it as http[s]://USER:PASSWORD@HOST:PORT/DATABASE, with the password percent-encoded"
        elif not _NAME.fullmatch(database) or (name and not _NAME.fullmatch(name)):
            problem = "the names of the database and the cluster may hold only letters, digits and _"
        elif options.keys() - _TLS_OPTIONS:
            problem = f"its options are cluster, {', '.join(_TLS_OPTIONS)}"
        elif len(address.hosts) > 1 and not name:
            problem = "several servers need ?cluster=NAME"
        else:
            return address
        raise UsageError(f"the ClickHouse URL is not valid: {problem}")

    @property
    def shard_database(self) -> str:
        return f"{self.database}_shard"

    def engine(self, database: str, *hosts: str) -> Engine:
        """A database on the first of the hosts that answers."""

        def connect(settings: Settings) -> Client:
            for host in hosts[:-1]:
                try:
                    return self._connect(host, database, settings)
                except OperationalError:
                    continue
            return self._connect(hosts[-1], database, settings)

        return Engine(connect)

    def _connect(self, host: str, database: str, settings: Settings) -> Client:
        def client(database: str) -> Client:
            return clickhouse_connect.get_client(
                dsn=f"{self.scheme}://{self.login}@{host}?{self.options}",
                interface=self.scheme,  # The library does not read the scheme, and would use TLS only on some ports.
                database=database,
                settings=dict(settings),
                autogenerate_session_id=False,
                send_receive_timeout=3600,
            )

        try:
            return client(database)
        except DatabaseError as error:
            if getattr(error, "code", None) != _UNKNOWN_DATABASE:
                raise
        with client("system") as system:
            system.command(f"CREATE DATABASE IF NOT EXISTS {database}")
        return client(database)


class Server:
    is_local = False

    def __init__(self, url: str) -> None:
        address = Address.parse(url)
        members = address.hosts if address.cluster else ()
        self._engine = address.engine(address.database, *address.hosts)
        self.fronts = tuple(address.engine(address.database, host) for host in members)
        self.shards = tuple(address.engine(address.shard_database, host) for host in members)
        self.local = in_process()
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            if address.cluster:
                cluster.migrate_all(self._engine, self.fronts, self.shards, address.cluster, address.shard_database)
            else:
                migrate(self._engine)
            on_failure.pop_all()

    def call(self, method: str, *arguments: object) -> Any:
        return self._engine.call(method, *arguments)

    def close(self) -> None:
        for engine in (self._engine, self.local, *self.fronts, *self.shards):
            engine.close()
