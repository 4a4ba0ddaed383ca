"""A database's URL, from the way it is written in footfall.toml."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from footfall_agent.errors import suggestion
from footfall_analyzer.databases.dialects import DIALECTS, Dialect, SQLite
from footfall_analyzer.databases.failures import PullError
from footfall_analyzer.variables import expanded_url

_FORM = "write it as KIND://USER:PASSWORD@HOST:PORT/DATABASE, with any @ in the password as %40, or as sqlite:///PATH"


@dataclass(frozen=True, slots=True)
class Address:
    url: URL = field(repr=False)
    dialect: Dialect

    @classmethod
    def parse(cls, written: str, folder: Path) -> Self:
        """No message repeats a part of the URL: in one that is mistyped, any part may be the password."""
        try:
            text = expanded_url(written.strip())
        except ValueError as error:
            raise PullError(str(error)) from None
        try:
            url = make_url(text)
        except ArgumentError, ValueError:
            raise PullError(f"the URL is not valid: {_FORM}") from None
        if url.password is not None and "@" in text.split(":", 2)[2].partition("@")[2]:
            raise PullError(f"the URL is not valid: {_FORM}")
        kind = url.get_backend_name().lower()
        if kind not in DIALECTS:
            raise PullError(f"{kind!r} is not a kind of database that can be pulled{suggestion(kind, list(DIALECTS))}")
        dialect = DIALECTS[kind]
        if isinstance(dialect, SQLite):
            if url.host:
                raise PullError("write sqlite:///PATH, with three slashes, or four for an absolute path")
            url = url.set(database=str(folder / Path(url.database or "").expanduser()))
        # Whichever driver the application's own URL names, the limits are set through this one.
        return cls(url.set(drivername=dialect.driver), dialect)

    def of(self, database: str) -> Address:
        """A database on this server, or in this folder."""
        if isinstance(self.dialect, SQLite):
            database = os.path.join(self.url.database or "", database)
        return Address(self.url.set(database=database), self.dialect)

    @property
    def server(self) -> str:
        host = self.url.host or self.url.query.get("host") or self.url.query.get("unix_socket") or "localhost"
        return f"{host}:{self.url.port}" if self.url.port else str(host)

    def __str__(self) -> str:
        return (
            str(self.url.database) if isinstance(self.dialect, SQLite) else f"{self.server}/{self.url.database or ''}"
        )
