"""A store on a ClickHouse server."""

from typing import Any
from urllib.parse import urlsplit

import clickhouse_connect
from clickhouse_connect.driver.client import Client

from footfall_analyzer.store.embedded import in_process
from footfall_analyzer.store.engine import Engine, Settings
from footfall_analyzer.store.schema import DATABASE, migrate


class Server:
    is_local = False

    def __init__(self, url: str) -> None:
        database = urlsplit(url).path.strip("/") or DATABASE

        def connect(settings: Settings) -> Client:
            client = clickhouse_connect.get_client(dsn=url, database="default", autogenerate_session_id=False)
            if not settings.get("readonly"):
                client.command("CREATE DATABASE IF NOT EXISTS {name:Identifier}", {"name": database})
            client.database = database
            for name, value in settings.items():
                client.set_client_setting(name, value)
            return client

        self._engine = Engine(connect)
        self.local = in_process()
        migrate(self._engine)

    def call(self, method: str, *arguments: object) -> Any:
        return self._engine.call(method, *arguments)

    def close(self) -> None:
        self._engine.close()
        self.local.close()
