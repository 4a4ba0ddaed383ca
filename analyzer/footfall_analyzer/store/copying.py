"""Copies one store into another. It is harmless to interrupt and to repeat."""

from collections.abc import Iterator

from footfall_analyzer.store import Parameters, Store

SLICE_ROWS = 1_000_000

_SLICES = """
SELECT month, groupArray((name, customer))
FROM (
    SELECT toYYYYMM(time) AS month, name, customer,
        intDiv(sum(count()) OVER (PARTITION BY month ORDER BY name, customer), {rows:UInt64}) AS slice
    FROM event_rows
    GROUP BY month, name, customer
)
GROUP BY month, slice
"""
_SLICE = "toYYYYMM(time) = {month:UInt32} AND (name, customer) IN {keys:Array(Tuple(String, String))}"


def copy_store(source: Store, target: Store) -> None:
    for table, columns in source.tables().items():
        for condition, parameters in _slices(source, table):
            select = f"SELECT {', '.join(columns)} FROM {table} FINAL WHERE {condition}"
            target.load(table, columns, source.export(select, "Native", parameters))


def _slices(source: Store, table: str) -> Iterator[tuple[str, Parameters]]:
    """Pieces that fit in memory. They follow the sorting key, so that each row is read once."""
    if table != "event_rows":
        yield "true", {}
        return
    for month, keys in source.query(_SLICES, {"rows": SLICE_ROWS}).rows:
        yield _SLICE, {"month": month, "keys": keys}
