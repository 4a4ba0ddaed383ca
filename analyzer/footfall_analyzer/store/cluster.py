"""The schema on a cluster.

Each server has an ordinary store, its shard, and in front of it a database with the same names, whose tables span all
the shards. Footfall makes both on every server itself, so a cluster needs no Keeper.
"""

import re
from collections.abc import Sequence

from footfall_agent.errors import UsageError
from footfall_analyzer.store.engine import Engine
from footfall_analyzer.store.schema import migrate, missing, record, statements

_VIEW = re.compile(r"^(CREATE|DROP)( OR REPLACE)? VIEW\b", re.MULTILINE)
_MEMBERS = (
    "SELECT count(), max(internal_replication AND replica_num > 1) FROM system.clusters WHERE cluster = {name:String}"
)
_TABLES = (
    "SELECT name, sorting_key FROM system.tables"
    " WHERE database = currentDatabase() AND sorting_key != '' AND name != 'migrations'"
)


def migrate_all(entry: Engine, fronts: Sequence[Engine], shards: Sequence[Engine], name: str, database: str) -> None:
    pending = missing(entry)
    if not pending:
        return
    ((members, replicated),) = entry.query(_MEMBERS, {"name": name}).rows
    if members != len(fronts):
        raise UsageError(f"the cluster {name!r} has {members} servers, and the ClickHouse URL lists {len(fronts)}")
    if replicated:
        raise UsageError(f"the cluster {name!r} needs internal_replication = false: Footfall writes to each replica")
    for shard in shards:
        migrate(shard)
    views = [statement for path in pending.values() for statement in statements(path) if _VIEW.search(statement)]
    for front, shard in zip(fronts, shards, strict=True):
        for table, key in shard.query(_TABLES).rows:
            front.execute(
                f"CREATE OR REPLACE TABLE {table} AS {database}.{table}"
                f" ENGINE = Distributed({name}, {database}, {table}, {_sharding_key(key)})"
            )
        for view in views:
            front.execute(view)
    # Last, and on each front for itself, so that a migration that was cut short anywhere is run again.
    for front in reversed(fronts):
        front.execute(f"CREATE TABLE IF NOT EXISTS migrations AS {database}.migrations")
        for number in pending:
            record(front, number)


def _sharding_key(sorting_key: str) -> str:
    """Rows that replace each other must meet on one shard, and so must the rows of one person."""
    spread = f"cityHash64({sorting_key})"
    return f"if(person = 0, {spread}, person)" if "person" in sorting_key.split(", ") else spread
