"""What a picker can offer, from the data."""

from collections.abc import Mapping
from dataclasses import replace

from footfall_analyzer import summaries
from footfall_analyzer.customers import read_directory
from footfall_analyzer.intervals import read_intervals
from footfall_analyzer.literals import literal
from footfall_analyzer.questions import compose, sqltext
from footfall_analyzer.questions.files import Question
from footfall_analyzer.questions.request import Request
from footfall_analyzer.questions.scope import Scope
from footfall_analyzer.store import Store
from footfall_analyzer.store.readonly import read
from footfall_analyzer.workspace import Workspace

MAX_CHOICES = 10_000


def choices(workspace: Workspace, question: Question, name: str, given: Mapping[str, str] | None = None) -> list[str]:
    """The values that one of a question's parameters can have, or none if it is free text or a number.

    An attribute's choices follow the event or interval in `given`. For the values of an attribute, ask `breakdown`.
    """
    parameter = question.parameters[name]
    kind = {"events": "event"}.get(parameter.type, parameter.type)
    if parameter.fixed_choices or kind not in {"event", "attribute", "interval", "setting", "module"}:
        return list(parameter.fixed_choices)
    intervals = {interval.name: interval.events for interval in read_intervals(workspace.config)}
    if kind == "interval" and intervals:  # Finding them in the store would pair all their events.
        return sorted(intervals)
    owners: list[str] = []
    for other, declared in question.parameters.items():
        typed = (given or {}).get(other) or declared.default
        if typed and parameter.type == "attribute" and declared.type in {"event", "events", "interval"}:
            value = declared.value(typed)
            names = value if isinstance(value, tuple) else [str(value)]
            owners += intervals.get(names[0], []) if declared.type == "interval" else names
    return names_of(workspace.store, _everything(workspace), kind, owners)[:MAX_CHOICES]


def known_customers(workspace: Workspace) -> list[str]:
    """Those who are listed in footfall.toml, have ever reported, or were pulled."""
    return [customer for customer in customers_in(workspace.store, _everything(workspace)) if customer]


def known_groups(workspace: Workspace) -> list[str]:
    """The paths of the groups at every level. One that another starts with can be split by."""
    return read_directory(workspace.store).groups


def customers_in(store: Store, scope: Scope) -> list[str]:
    return names_of(store, scope, "customer")


def names_of(store: Store, scope: Scope, kind: str, owners: list[str] | None = None) -> list[str]:
    sql = sqltext.filled(compose.files("names")[kind], {"owners": literal(owners or [])})
    distinct = f"SELECT DISTINCT choice FROM {sqltext.nested(sql)} ORDER BY choice"
    return [name for (name,) in read(store, compose.scoped(distinct, scope)).rows]


def has_attribute(store: Store, scope: Scope, name: str, owners: list[str]) -> bool:
    """Unlike listing the attributes, this stops at the first event that has it."""
    sql = sqltext.filled(compose.files("names")["attribute"], {"owners": literal(owners)})
    first = f"SELECT 1 FROM {sqltext.nested(sql)} WHERE choice = {literal(name)} LIMIT 1"
    return bool(read(store, compose.scoped(first, scope)).rows)


def _everything(workspace: Workspace) -> Scope:
    scope = Scope.of(Request(""), workspace.config, read_directory(workspace.store))
    return replace(scope, cover=summaries.cover(workspace.store, scope.period.zone.key))
