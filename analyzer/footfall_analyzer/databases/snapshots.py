"""Turns the rows of a query into each customer's settings."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from sys import intern
from typing import Any

from footfall_analyzer.databases.declared import Query
from footfall_analyzer.databases.failures import PullError
from footfall_analyzer.databases.reading import Rows
from footfall_analyzer.formats import as_text

MAX_VALUE_LENGTH = 65_536
MAX_SETTINGS = 10_000
MIN_USERS = 3
OTHER = "(other)"
_ABOUT_A_PERSON = re.compile(r"(user|login|e_?mail|mail|operator)_?(name|id|address)?")

type Setting = tuple[str, str, str]
"""Its name, the user's name (empty if customer-wide) and one value."""


@dataclass(slots=True)
class Snapshot:
    per_user: bool
    names: tuple[str, ...]
    """The settings that the columns stand for, even if nobody has a row."""
    settings: list[Setting] = field(default_factory=list)
    """In order, and each once."""
    total: int | None = None
    nameless: int = 0
    """Rows that were left out because their user is empty."""

    def holders(self) -> dict[str, int]:
        users = groupby(self.settings, itemgetter(0, 1))
        return dict.fromkeys(self.names, 0) | Counter(name for (name, _), _ in users)


def snapshots_from(query: Query, result: Rows, totals: Rows | None, customer: str) -> defaultdict[str, Snapshot]:
    """By customer. With no `customer` given, the database is a shared one, and a column tells them apart."""
    columns = [column.lower() for column in result.columns]
    if len(set(columns)) < len(columns):
        raise PullError("two columns have the same name: tell them apart with AS")
    places = {column: place for place, column in enumerate(columns)}
    customer_at = None if customer else _customer_column(columns, "sql")
    places.pop("customer", None)
    user_at = places.pop("user", None)
    name_at = places.pop("name", None) if "value" in places else None
    _check_columns(query, list(places), per_user=user_at is not None, named=name_at is not None)
    values = [(query.name if len(places) == 1 else f"{query.name}.{column}", at) for column, at in places.items()]
    names = () if name_at is not None else tuple(name for name, _ in values)

    snapshots: defaultdict[str, Snapshot] = defaultdict(lambda: Snapshot(user_at is not None, names))
    for owner, total in _totals(totals, customer).items():
        snapshots[owner].total = total
    for row in result.taken():
        snapshot = snapshots[customer if customer_at is None else _text(row[customer_at])]
        user = "" if user_at is None else _text(row[user_at])
        if snapshot.per_user and not user:
            snapshot.nameless += 1
            continue
        for name, at in values:
            setting = name if name_at is None else f"{name}.{_text(row[name_at])}"
            for value in _values(row[at], query.separator):
                snapshot.settings.append((intern(setting), user, intern(value)))  # Most of these repeat.
    snapshots.pop("", None)
    for snapshot in snapshots.values():
        if len({name for name, _, _ in snapshot.settings}) > MAX_SETTINGS:
            raise PullError(f"the column `name` has more than {MAX_SETTINGS:,} different values")
        snapshot.settings = _distinct(snapshot.settings)
        if query.personal:
            snapshot.settings = _distinct(_folded(snapshot.settings))
    return snapshots


def _check_columns(query: Query, values: list[str], per_user: bool, named: bool) -> None:
    if not values:
        raise PullError("the query has no column for the value: add one, such as `'yes' AS value`")
    # Any other column could be the user's name under another heading, and would be stored as a setting.
    if len(values) > 1 and (named or not per_user or "value" in values):
        raise PullError(
            f"it is not clear what the columns {', '.join(values)} are: write `AS user` and `AS value` after them"
        )
    for column in filter(_ABOUT_A_PERSON.fullmatch, values):
        raise PullError(f"the column {column} would be stored as it is: write `AS user` after it, or else `AS value`")
    for key in ("total", "personal"):
        if getattr(query, key) and not per_user:
            raise PullError(f"`{key}` is about users, but the query has no column `user`")


def _customer_column(columns: Sequence[str], key: str) -> int:
    if "customer" not in columns:
        raise PullError(f"in a shared database, `{key}` needs a column `customer`")
    return columns.index("customer")


def _totals(totals: Rows | None, customer: str) -> dict[str, int | None]:
    if totals is None:
        return {customer: None}
    if customer:
        counts = [(customer, *row) for row in totals.rows]
    else:
        at = _customer_column([column.lower() for column in totals.columns], "total")
        counts = [(_text(row[at]), *row[:at], *row[at + 1 :]) for row in totals.rows]
    found: dict[str, int | None] = {}
    for owner, *cells in counts:
        if len(cells) != 1 or owner in found or not (count := _text(cells[0])).isdecimal() or len(count) > 18:
            break
        found[owner] = int(count)
    else:
        if found or not customer:
            return found
    raise PullError("`total` must give one whole number for a customer, as SELECT count(*) FROM users does")


def _values(cell: Any, separator: str | None) -> Sequence[str]:
    """NULL is no value, so that its user is on the default. An empty list is the value ''."""
    if cell is None:
        return ()
    if isinstance(cell, list):
        return [_text(item) for item in cell if item is not None] or [""]
    if separator:
        return [item.strip() for item in _text(cell).split(separator) if item.strip()] or [""]
    return (_text(cell),)


def _text(cell: Any) -> str:
    """The same text from every database: CHAR columns are padded, BIT(1) is a byte, and 2.0 is 2."""
    match cell:
        case str():
            text = cell.rstrip(" ")
        case b"\0" | b"\1":
            text = str(cell[0])
        case float() | Decimal():
            text = f"{Decimal(str(cell)).normalize():f}"
        case _:
            text = as_text(cell)
    if len(text) > MAX_VALUE_LENGTH:
        raise PullError(f"a value is longer than {MAX_VALUE_LENGTH:,} characters")
    return text


def _distinct(settings: list[Setting]) -> list[Setting]:
    return [setting for setting, _ in groupby(sorted(settings))]


def _folded(settings: list[Setting]) -> list[Setting]:
    users = Counter((name, value) for name, _, value in settings)
    return [(name, user, value if users[name, value] >= MIN_USERS else OTHER) for name, user, value in settings]
