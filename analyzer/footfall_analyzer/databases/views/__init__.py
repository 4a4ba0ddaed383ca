"""The views of what was pulled. Like `events`, they know customers' other names and leave staff out."""

from string import Template

from footfall_analyzer.customers import read_directory
from footfall_analyzer.events.privacy import pseudonym, user_id
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store


def define_settings(store: Store) -> None:
    """The customers must have been defined first."""
    directory = read_directory(store)
    terms = {
        "customer": directory.canonical_sql("raw.customer"),
        "customer_counts": directory.counted_sql("raw.customer", "0"),
        "person_counts": directory.counted_sql("raw.customer", "raw.person"),
        "user": pseudonym("person"),
        "user_id": user_id("person"),
    }
    for view in ("snapshots", "snapshot_values", "settings"):
        store.define_view(view, Template(sql_beside(__file__, view)).substitute(terms))
