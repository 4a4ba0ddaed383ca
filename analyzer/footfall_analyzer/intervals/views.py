"""The views of intervals.

`intervals` has them all. The engine plans each interval's pairing whichever is wanted, and carries attributes through
it even for a reader that wants none. So questions read `interval_times(name = 'tab')`, or
`interval_values(name = 'tab', attribute = 'kind')` for one attribute's `value`. Pickers read `interval_events`, which
pairs nothing.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from string import Template

from footfall_analyzer.config import Config, duration, listed
from footfall_analyzer.intervals.declared import Interval, read_intervals
from footfall_analyzer.literals import literal
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store

_FOREVER = 1 << 62
_NOTHING = {
    **dict.fromkeys(["is_start", "is_end", "is_closer", "is_closing_end"], "[0]"),
    "name": "''",
    "names": "['']",
    "starts": "['']",
    "timeout": "0",
    "key": "cityHash64(0)",
}

_ALL_ATTRIBUTES = {
    "detail": "attributes",
    "details": "details",
    "detail_column": "if(has_own_end, mapUpdate(next_detail, own), own) AS attributes,",
}
_ONE_ATTRIBUTE = {
    "detail": "attributes[{attribute:String}]",
    "details": "details",
    "detail_column": "if(has_own_end AND own = '', next_detail, own) AS value,",
}
_NO_ATTRIBUTE = {"detail": "0", "details": "sorted.2", "detail_column": ""}


def define_intervals(store: Store, config: Config) -> None:
    """Bring the views in line with the configuration. The `events` view must exist."""
    pairing = Template(sql_beside(__file__, "pairing"))
    rules = [_terms(interval) for interval in read_intervals(config)] or [_NOTHING]
    selects = (f"SELECT * FROM (\n{pairing.substitute(terms, **_ALL_ATTRIBUTES)})" for terms in rules)
    store.define_view("intervals", "\nUNION ALL\n".join(selects))
    store.define_view("interval_values", pairing.substitute(_by_name(rules), **_ONE_ATTRIBUTE))
    store.define_view("interval_times", pairing.substitute(_by_name(rules), **_NO_ATTRIBUTE))
    listing = (f"SELECT {rule['name']} AS name, arrayJoin({rule['names']}) AS event WHERE name != ''" for rule in rules)
    store.define_view("interval_events", "\nUNION ALL\n".join(listing))


def _terms(interval: Interval) -> Mapping[str, str]:
    """The rule as SQL. Its names are quoted, because a view keeps no values for parameters."""
    starts, ends, closers = (set(listed(names)) for names in (interval.start, interval.end, interval.closed_by))
    keys = (f"attributes[{literal(name)}]" for name in listed(interval.key))

    def flags(names: Collection[str]) -> str:
        return literal([int(event in names) for event in interval.events])

    return {
        "name": literal(interval.name),
        "names": literal(interval.events),
        "starts": literal(sorted(starts)),
        "is_start": flags(starts),
        "is_end": flags(ends),
        "is_closer": flags(closers),
        "is_closing_end": flags(ends & closers - starts),
        "timeout": str(duration(interval.timeout) // timedelta(microseconds=1) if interval.timeout else _FOREVER),
        "key": f"cityHash64({', '.join(keys) or 0})",
    }


def _by_name(rules: Sequence[Mapping[str, str]]) -> Mapping[str, str]:
    """The terms of whichever rule the view's parameter names. The engine folds them to constants."""
    terms = {}
    for term, otherwise in _NOTHING.items():
        cases = [f"{{name:String}} = {rule['name']}, {rule[term]}" for rule in rules]
        terms[term] = f"multiIf({', '.join(cases)}, {otherwise})"
    return terms
