"""Erases people, customers and old events: from the disk, and for good."""

from dataclasses import dataclass
from datetime import UTC, datetime
from string import Template

from footfall_agent.pseudonyms import NOBODY, person
from footfall_analyzer.config import PRIVACY, Config, duration
from footfall_analyzer.customers import read_directory
from footfall_analyzer.events.privacy import pseudonym
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Parameters, Store
from footfall_analyzer.store.merging import await_removal

_ERASURES = ("customer", "person", "before")
_NEVER = datetime.fromtimestamp(0, UTC)

# How far each file was read. Without it, the next ingest would take a forgotten customer's old files for new ones.
_KEPT = ("erasures", "log_streams")
_EXPIRING = {"event_rows": "time", "event_times": "time", "losses": "time", "measurements": "until"}
_BROKEN = "SELECT table, name FROM system.detached_parts WHERE database = currentDatabase() AND reason LIKE 'broken%'"


@dataclass(frozen=True, slots=True)
class Subject:
    """A user at a customer. Without a user it is the whole customer, and without a customer that name at every one."""

    user: str = ""
    customer: str = ""


def forget(store: Store, subject: Subject) -> int:
    """Erase all that is stored about the subject, and refuse its earlier events from now on. Returns how many went."""
    if not (subject.user or subject.customer):
        raise ValueError("name a user or a customer")
    directory = read_directory(store)
    customer = directory.canonical(subject.customer)
    names = [customer, *(alias for alias, name in directory.aliases.items() if name == customer)]
    who = person(store.key, subject.user)
    parameters = {"names": names, "person": who}
    conditions = {"customer": "customer IN {names:Array(String)}"} if customer else {}
    if who != NOBODY:
        conditions["person"] = "person = {person:UInt64}"
    condition = " AND ".join(conditions.values())

    store.insert("erasures", _ERASURES, [(name, who, datetime.now(UTC)) for name in names])
    ((events,),) = store.query(
        f"SELECT count() FROM event_rows FINAL WHERE NOT retracted AND {condition}", parameters
    ).rows
    for table, columns in store.tables().items():
        if table not in _KEPT and conditions.keys() <= set(columns):
            _delete(store, table, condition, parameters)
    if who != NOBODY:
        mentions = Template(sql_beside(__file__, "mentions")).substitute(
            customers=conditions.get("customer", "true"), pseudonym=pseudonym("{person:UInt64}")
        )
        for shard in store.shards:
            shard.execute(mentions, parameters)
    _drop_broken_parts(store)
    await_removal(store)
    return int(events)


def apply_retention(store: Store, config: Config) -> None:
    """Erase what is older than `[privacy] retention`, in whole days. Once done, it costs one look-up."""
    if not config.exists:
        return
    horizon = _NEVER
    if retention := config.get(PRIVACY).retention:
        horizon = max(_NEVER, datetime.now(UTC) - duration(retention)).replace(
            hour=0, minute=0, second=0, microsecond=0
        )
    ((applied,),) = store.query("SELECT max(before) FROM erasures FINAL WHERE customer = '' AND person = 0").rows
    if horizon > applied:
        for table, column in _EXPIRING.items():
            _delete(store, table, f"{column} < {{horizon:DateTime('UTC')}}", {"horizon": horizon})
    if horizon != applied:
        store.insert("erasures", _ERASURES, [("", NOBODY, horizon)])


def _delete(store: Store, table: str, condition: str, parameters: Parameters) -> None:
    """A mutation rewrites the parts, whereas DELETE would only hide the rows."""
    for shard in store.shards:
        shard.execute(f"ALTER TABLE {table} DELETE WHERE {condition}", parameters)


def _drop_broken_parts(store: Store) -> None:
    """What a full disk cut short is set aside, where no mutation reaches it."""
    for table, name in store.query(_BROKEN).rows if store.is_embedded else []:
        store.execute(f"ALTER TABLE {table} DROP DETACHED PART '{name}' SETTINGS allow_drop_detached = 1")
