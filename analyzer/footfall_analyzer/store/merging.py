"""Merges each month of events into one part. FINAL then has nothing to compare, and questions are fastest."""

from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store


def merge_months(store: Store, *, everything: bool = False) -> int:
    """Merge the months that are worth it, or all that are not merged. Returns how many were merged."""
    merged = 0
    for shard in store.shards:
        for (month,) in shard.query(sql_beside(__file__, "merging"), {"everything": everything}).rows:
            shard.execute(f"OPTIMIZE TABLE event_rows PARTITION ID '{int(month)}' FINAL")
            merged += 1
    return merged
