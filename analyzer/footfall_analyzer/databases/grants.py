"""Writes the SQL for an account that may read just the columns that the queries use."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from sqlglot import exp

from footfall_analyzer.databases.addresses import Address
from footfall_analyzer.databases.columns import TableName, columns_read
from footfall_analyzer.databases.declared import Database
from footfall_analyzer.databases.dialects import Dialect, SQLite
from footfall_analyzer.databases.failures import PullError
from footfall_analyzer.databases.sources import find_sources
from footfall_analyzer.sqlfiles import sql_beside

DEFAULT_ACCOUNT = "footfall"

type _Login = tuple[Dialect, str, str]
"""The kind of server, where it is, and the account."""


@dataclass(slots=True)
class Grants:
    statements: dict[_Login, list[str]] = field(default_factory=lambda: defaultdict(list))
    faults: list[str] = field(default_factory=list)

    @property
    def sql(self) -> str:
        """A part for each server. A password is never in it."""
        return "\n".join("".join(dict.fromkeys(part)) for part in self.statements.values())

    def add(self, database: Database, folder: Path, wanted: Callable[[str], bool]) -> None:
        found = find_sources(database, folder, wanted)
        for server in found.servers:
            self._of(server).append(_statement(server, "search"))
        # An account that is yet to be made cannot search, so this is the first of two rounds.
        self.faults += (
            f"{database.name}: {fault}. Make the account, then print the grants again" for fault in found.faults
        )
        for source in found.sources:
            try:
                if isinstance(source.address, PullError):
                    raise source.address
                self._of(source.address).append("".join(_on_database(source.address, database)))
            except PullError as error:
                place = f", customer {source.customer}" if error is source.address else ""
                self.faults.append(f"{database.name}{place}: {error}")

    def _of(self, address: Address) -> list[str]:
        statements = self.statements[address.dialect, address.server, _account(address)]
        statements.append(_statement(address, "account"))
        return statements


def _on_database(address: Address, database: Database) -> Iterator[str]:
    if isinstance(address.dialect, SQLite):
        return
    used: defaultdict[TableName, set[str]] = defaultdict(set)
    for query in database.query:
        try:
            for table, columns in columns_read(filter(None, [query.sql, query.total]), address.dialect).items():
                used[table] |= columns
        except PullError as error:
            raise PullError(f"the columns of the query {query.name} are not clear: {error}") from None
    yield _statement(address, "database")
    for schema in sorted({schema for schema, _ in used if schema}):
        yield _statement(address, "schema", schema=_name(address, schema))
    for table, columns in sorted(used.items()):
        name = ".".join(_name(address, part) for part in table if part)
        if columns:
            listed = ", ".join(_name(address, column) for column in sorted(columns))
            yield _statement(address, "columns", table=name, columns=listed)
        elif "counted" in _templates(address.dialect):
            texts = {"table_text": name, "schema_name_text": table[0], "table_name_text": table[1]}
            yield _statement(address, "counted", **{key: _text(address, text) for key, text in texts.items()})
        else:
            raise PullError(f"count(*) on {table[1]} needs every column: count one by its name")


def _statement(address: Address, kind: str, **values: str) -> str:
    account = _account(address)
    return Template(_templates(address.dialect).get(kind, "")).substitute(
        values,
        server=" ".join(address.server.split()),
        account=_name(address, account),
        account_text=_text(address, account),
        quoted_account_text=_text(address, _name(address, account)),
        database=_name(address, address.url.database or account),
    )


def _templates(dialect: Dialect) -> Mapping[str, str]:
    """The parts of the dialect's file. Each starts with a line `--: NAME`."""
    parts = sql_beside(__file__, f"grants_{dialect.grammar}").split("--: ")[1:]
    return {part.partition("\n")[0]: part.partition("\n")[2] for part in parts}


def _account(address: Address) -> str:
    return address.url.username or DEFAULT_ACCOUNT


def _name(address: Address, name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql(address.dialect.grammar)


def _text(address: Address, text: str) -> str:
    return exp.Literal.string(text).sql(address.dialect.grammar)
