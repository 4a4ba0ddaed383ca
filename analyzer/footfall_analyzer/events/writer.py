"""The one writer of events."""

from collections.abc import Buffer, Collection
from contextlib import nullcontext
from dataclasses import dataclass, field

from footfall_analyzer.events.erasures import erasures
from footfall_analyzer.events.privacy import PrivacyStep
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Parameters, Store, StoreError
from footfall_analyzer.store.staging import staged


@dataclass(frozen=True, slots=True)
class Batch:
    """Events as a query for the local engine.

    `columns` names what `select` yields: columns of `event_rows`, of which `name`, `time`, `id` and `source` are
    needed. A column `user` holds a raw name, and becomes `person`; if both are there, a name wins.
    """

    select: str
    columns: tuple[str, ...]
    parameters: Parameters = field(default_factory=dict)
    data: Buffer | None = None
    """Bytes that `select` reads, once, with `file({data:String}, format, structure)`."""
    masked: bool = False
    """Whether the agent has already masked the attributes, by the declarations in its own file."""


def write(store: Store, batch: Batch, safe: Collection[str] = ()) -> None:
    """Store a batch, durably. Writing it again changes nothing. Attributes named in `safe` are not masked."""
    privacy = PrivacyStep(batch.columns, batch.masked)
    erased = erasures(store)
    select = erased.without(privacy.around(batch.select), privacy.columns)
    # Merging a batch's long expressions takes longer than it saves.
    select += "\nSETTINGS query_plan_merge_expressions = 0"
    with nullcontext("") if batch.data is None else staged(batch.data) as path:
        parameters = {**batch.parameters, **privacy.parameters(store, safe), **erased.parameters, "data": path}
        try:
            engine, is_local = store.local, store.is_local
            if is_local:
                engine.execute(f"INSERT INTO event_rows ({', '.join(privacy.columns)})\n{select}", parameters)
            else:
                store.load("event_rows", privacy.columns, engine.export(select, "Native", parameters))
        except StoreError as error:
            raise privacy.without_key(error, store) from None


def retract(store: Store, condition: str, parameters: Parameters) -> None:
    """Take back the rows of `event_rows` that meet a condition. Writing one again brings it back."""
    store.execute(sql_beside(__file__, "retract").replace("$condition", condition), parameters)
