"""Fills a store with a simulated year of use: a few large customers, a few busy users and a few hot features."""

import multiprocessing
import os
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

SHARED = "BENCHMARK_STORES"
"""The variable that names a folder in which to keep the stores."""

EVENTS = 100_000_000
CUSTOMERS = 500
USERS = 50_000
FEATURES = 200
YEAR = 2026

# From the most used feature down. The others are feature.N.
_NAMED = ["page.view", "card.open", "search", "card.close", "card.save", "tab.open", "tab.close", "report.run"]

CONFIG = """
[[interval]]
name = "tab"
start = "tab.open"
end = "tab.close"
key = ["tab"]

[customers.modules]
cards = ["card.*"]
reports = ["report.*"]
rare = ["feature.199"]
""" + "".join(
    f'[customers.known.customer{n}]\ngroups = ["region/r{n % 5}"]\nbought = ["cards", "reports", "rare"]\n'
    for n in range(CUSTOMERS)
)

# Eight events in a row are one visit: one user, within a few minutes.
_MONTH = """
INSERT INTO event_rows (name, customer, person, time, id, service, source, duration_ms, error, attributes)
WITH
    (seed -> cityHash64(seed, {month:UInt8}) / 18446744073709551616.) AS chance,
    intDiv(number, 8) AS visit,
    toUInt32({users:UInt32} * pow(chance((visit, 1)), 2)) AS member,
    toUInt32(pow({features:UInt32} + 1, chance((number, 2)))) AS rank,
    makeDateTime64({year:UInt16}, {month:UInt8}, 1, 0, 0, 0, 0, 6, 'UTC') AS start,
    toDayOfMonth(toLastDayOfMonth(start)) * 86400 - 600 AS seconds
SELECT
    if(rank <= length({named:Array(String)}), {named:Array(String)}[rank], concat('feature.', rank)) AS name,
    concat('customer', toUInt32({customers:UInt32} * pow(cityHash64(member) / 18446744073709551616., 2))),
    cityHash64(member, 'person'),
    start + toIntervalMicrosecond(toInt64((seconds * chance((visit, 3)) + 600 * chance((number, 4))) * 1e6)),
    cityHash64(number, {month:UInt8}),
    'helpdesk',
    'agent',
    round(1 / (chance((number, 5)) + 0.001), 3),
    if(chance((number, 6)) < 0.01, ['KeyError', 'TimeoutError', 'ValueError'][1 + number % 3], ''),
    CAST((
        multiIf(rank = 1, ['browser', 'width'], rank = 3, ['query', 'hits'], rank IN (6, 7), ['tab'], []) AS keys,
        arrayResize([
            multiIf(
                rank = 1, ['Chrome', 'Edge', 'Firefox', 'Safari'][1 + member % 4],
                rank = 3, concat('term', toUInt32(pow(50000, chance((number, 7))))),
                toString(visit % 1000)
            ),
            toString(if(rank = 1, 800 + member % 12 * 100, number % 5))
        ], length(keys))
    ), 'Map(String, String)')
FROM numbers_mt({rows:UInt64})
SETTINGS max_insert_threads = 2
"""

_MEASURED = """
INSERT INTO measurements (source, service, customer, feature, origin, since, until)
SELECT 'agent', 'helpdesk', '', name, '', makeDate({year:UInt16}, 1, 1), makeDate({year:UInt16} + 1, 1, 1)
FROM (SELECT DISTINCT name FROM event_rows UNION ALL SELECT concat('forgotten.', number) FROM numbers(20))
"""


_PULLED = """
INSERT INTO pulls (query, customer, time, ok, content, per_user, holders)
SELECT DISTINCT 'compact', customer, toDateTime('2026-06-01'), 1, cityHash64(customer), true, map('compact', 0)
FROM event_rows
"""

_SETTINGS = """
INSERT INTO setting_rows
SELECT DISTINCT 'compact', customer, cityHash64(customer), person, ['on', 'off'][person % 3]
FROM event_rows WHERE person % 3 > 0
"""


@contextmanager
def filled(events: int) -> Iterator[Path]:
    """A folder with footfall.toml and a summarised store. It is a copy of one that benchmarks can share."""
    with tempfile.TemporaryDirectory() as scratch:
        original = Path(os.environ.get(SHARED, scratch), str(events))
        if not original.exists():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                process.submit(_fill, original, events).result()
        copy = shutil.copytree(original, Path(scratch, "copy"), symlinks=True)
        os.sync()
        yield Path(copy)


def _fill(folder: Path, events: int) -> None:
    from footfall_analyzer.questions import prepare
    from footfall_analyzer.store.merging import await_removal, merge_months
    from footfall_analyzer.workspace import open_workspace

    folder.mkdir(parents=True)
    (folder / "footfall.toml").write_text(CONFIG)
    shape = {"users": USERS, "customers": CUSTOMERS, "features": FEATURES, "named": _NAMED, "year": YEAR}
    with open_workspace(folder / "footfall.toml", folder / ".footfall") as workspace:
        for month in range(1, 13):
            workspace.store.execute(_MONTH, shape | {"month": month, "rows": events // 12})
            merge_months(workspace.store, everything=True)
        workspace.store.execute(_MEASURED, shape)
        workspace.store.execute(_PULLED)
        workspace.store.execute(_SETTINGS)
        prepare(workspace)
        await_removal(workspace.store)
