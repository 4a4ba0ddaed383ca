"""A small store whose right answers can be worked out by hand, with names that try to be markup."""

from datetime import UTC, datetime, timedelta

from footfall_analyzer.events.rows import Event, write_events

MARKUP = '<img src=x onerror="pwned=1"><a href="/x">&amp;</a>\'/../?#%{x}'
RARE = "jo's diagnosis"

CONFIG = """
[[interval]]
name = "tab"
start = "search"
end = "export"

[customers.known]
acme = { groups = ["region/north"] }
birch = { groups = ["region/south"] }
"""


def fill(store):
    """In the last four weeks, acme has 6 users and birch 1, down from 4. Nobody prints."""
    now, events = datetime.now(UTC), []

    def did(name, customer, users, days_ago, **attributes):
        for user in users:
            for days in days_ago:
                time = int((now - timedelta(days=days)).timestamp() * 1e6)
                events.append(
                    Event(name, time, len(events), "agent", "shop", customer, f"user{user}", attributes=attributes)
                )

    did("search", "acme", range(6), [1, 2, 3], query="vpn", hits="2")
    did("search", "acme", range(3), [2], query="parking", hits="0")
    did("search", "acme", [0], [2, 3], query=RARE, hits="0")
    did("search", "acme", range(5), [35], query="vpn", hits="2")
    did("search", "birch", range(4), [35, 36], query="vpn", hits="2")
    did("search", "birch", [0], [1], query="vpn", hits="2")
    did("export", "acme", range(2), [1, 2, 3])
    did(MARKUP, "acme", range(3), [1, 2, 3], **{MARKUP: MARKUP})
    write_events(store, events)
    store.insert(
        "measurements",
        ["source", "service", "feature", "since", "until"],
        [("agent", "shop", name, now - timedelta(days=90), now) for name in ("search", "export", "print")],
    )
    store.insert(
        "losses",
        ["source", "service", "kind", "reason", "time", "count"],
        [("log", "shop", "rejected", "no timestamp", now - timedelta(days=80), 7)],
    )
