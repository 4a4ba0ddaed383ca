"""Stores snapshots: first their settings, through the privacy step, and then the rows that make them count."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import batched
from secrets import randbits
from string import Template

import msgspec

from footfall_analyzer.databases.snapshots import Setting, Snapshot
from footfall_analyzer.events.privacy import MASK_PARAMETERS, PrivacyStep, keyed_id, masked
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Parameters, Store, StoreError
from footfall_analyzer.store.staging import staged

ROWS_PER_WRITE = 100_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PRIVACY = PrivacyStep(("name", "customer", "content", "user", "value"), already_masked=False)


@dataclass(frozen=True, slots=True)
class Occasion:
    """Why a pull is made. Pulls with one number are stored once, whoever makes them."""

    number: int = field(default_factory=lambda: randbits(64))
    time: datetime = field(default_factory=lambda: datetime.now(UTC))


class Outcome(msgspec.Struct, frozen=True):
    """How one query went for one customer. Without a customer, it is about a shared database or a search."""

    database: str
    query: str
    customer: str
    error: str = ""
    duration_ms: float = 0
    rows: int = 0
    nameless: int = 0


type Pulled = tuple[Outcome, Snapshot | None]
type _Slice = tuple[str, int, Sequence[Setting]]
"""A customer, the content of one of its snapshots, and some of the settings in that."""


class _Pull(msgspec.Struct, kw_only=True):
    database: str
    query: str
    customer: str
    occasion: int
    time: int
    ok: int
    error: str
    duration_ms: float
    rows: int
    content: int = 0
    per_user: bool = False
    total: int | None = None
    holders: dict[str, int] = {}


def store_pulled(store: Store, pulled: Sequence[Pulled], occasion: Occasion, safe: Collection[str]) -> None:
    pulls = []
    waiting: list[_Slice] = []
    time, rows = (occasion.time - _EPOCH) // timedelta(microseconds=1), 0
    for outcome, snapshot in pulled:
        told = {name: value for name, value in msgspec.structs.asdict(outcome).items() if name != "nameless"}
        pulls.append(row := _Pull(**told, occasion=occasion.number, time=time, ok=int(not outcome.error)))
        if snapshot:
            facts = [outcome.query, outcome.customer, sorted(safe), snapshot.settings]
            row.content = keyed_id(store.key, b"\0snapshot" + msgspec.json.encode(facts))
            row.per_user, row.total, row.holders = snapshot.per_user, snapshot.total, snapshot.holders()
            for settings in batched(snapshot.settings, ROWS_PER_WRITE, strict=False):
                waiting.append((outcome.customer, row.content, settings))
                if (rows := rows + len(settings)) >= ROWS_PER_WRITE:
                    _store_settings(store, waiting, safe)
                    waiting, rows = [], 0
    _store_settings(store, waiting, safe)
    select = Template(sql_beside(__file__, "new_pulls")).substitute(masked_name=masked("name"))
    _load(store, "pulls", _Pull.__struct_fields__, select, MASK_PARAMETERS, pulls)


def _store_settings(store: Store, slices: Sequence[_Slice], safe: Collection[str]) -> None:
    select = _PRIVACY.around(Template(sql_beside(__file__, "new_settings")).substitute(masked_given=masked("given")))
    try:
        _load(store, "setting_rows", _PRIVACY.columns, select, _PRIVACY.parameters(store, safe), slices)
    except StoreError as error:
        raise _PRIVACY.without_key(error, store) from None


def _load(
    store: Store, table: str, columns: Sequence[str], select: str, parameters: Parameters, rows: Sequence[object]
) -> None:
    if rows:
        with staged(msgspec.json.Encoder().encode_lines(rows)) as path:
            native = store.local.export(select, "Native", {**parameters, "data": path})
        store.load(table, columns, native)
