"""Merges each month of events into one part. FINAL then has nothing to compare, and questions are fastest."""

import time

from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store

_REPLACED = "SELECT table, name FROM system.parts WHERE database = currentDatabase() AND NOT active"
_REMOVAL_SECONDS = 30


def merge_months(store: Store, *, everything: bool = False) -> int:
    """Merge the months that are worth it, or all that are not merged. Returns how many were merged."""
    merged = 0
    for shard in store.shards:
        for (month,) in shard.query(sql_beside(__file__, "merging"), {"everything": everything}).rows:
            shard.execute(f"OPTIMIZE TABLE event_rows PARTITION ID '{int(month)}' FINAL")
            merged += 1
    return merged


def await_removal(store: Store) -> None:
    """A server removes the parts that a merge or a mutation replaced. The embedded engine may not run that long."""
    deadline = time.monotonic() + _REMOVAL_SECONDS
    replaced = set(store.query(_REPLACED).rows) if store.is_embedded else set()
    while replaced and time.monotonic() < deadline:
        for table in {table for table, _ in replaced}:
            store.execute(f"SYSTEM START CLEANUP {table}")
        time.sleep(0.1)
        replaced &= set(store.query(_REPLACED).rows)
