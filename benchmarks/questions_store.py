"""Fills a store with a simulated year of use: a few large customers, a few busy users and a few hot features."""

from footfall_analyzer.store import Store
from footfall_analyzer.store.merging import merge_months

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


def fill(store: Store, events: int, months: range = range(1, 13)) -> None:
    """Store a twelfth of the events in each of the months. CONFIG is the footfall.toml that goes with them."""
    shape = {"users": USERS, "customers": CUSTOMERS, "features": FEATURES, "named": _NAMED, "year": YEAR}
    for month in months:
        store.execute(_MONTH, shape | {"month": month, "rows": events // 12})
        merge_months(store, everything=True)
    store.execute(_MEASURED, shape)
