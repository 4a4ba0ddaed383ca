"""What an answer rests on."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from threading import Lock

from footfall_analyzer.intervals import read_intervals
from footfall_analyzer.literals import literal
from footfall_analyzer.plurals import counted
from footfall_analyzer.questions import compose, notes, sqltext
from footfall_analyzer.questions.answer import Basis, Note
from footfall_analyzer.questions.files import Question
from footfall_analyzer.questions.parameters import Given
from footfall_analyzer.questions.pickers import has_attribute, known_customers, names_of
from footfall_analyzer.questions.scope import Scope
from footfall_analyzer.store import Row, Store
from footfall_analyzer.store.readonly import read
from footfall_analyzer.workspace import Workspace

_EVENTS = {"events", "counted_rows", "intervals"}
_ON_EVENTS_ALONE = {"events", "sampled"}


@dataclass(frozen=True, slots=True)
class Subject:
    """A question with its parameters' values, and its query."""

    question: Question
    values: Mapping[str, Given]
    body: str

    def named(self, *kinds: str) -> list[str]:
        values = (self.values[name] for name, each in self.question.parameters.items() if each.type in kinds)
        return [str(name) for value in values for name in (value if isinstance(value, tuple) else [value]) if name]


def basis_of(workspace: Workspace, subject: Subject, scope: Scope, folded: int = 0) -> Basis:
    """An answer from settings alone rests on the customers who were pulled, and any other on those who sent events."""
    store = workspace.store
    tables = sqltext.tables("\n".join([subject.body, *compose.relations_in(subject.body).values()]))
    from_pulls = "snapshots" in tables
    from_events = not from_pulls or bool(tables & _EVENTS)
    settings = subject.named("setting")
    history = "settings" not in tables  # That relation holds only the latest pull.
    found = _ground(store, scope, "events" if from_events else "pulls", settings=settings, history=history)
    reporting = {customer for customer, *_ in found} - {""}
    listed = scope.directory.customers.keys() - set(scope.directory.test)
    known = reporting.union(listed if scope.members is None else scope.members)
    users = sum(row[1] for row in found)
    first, last = min((row[2] for row in found), default=None), max((row[3] for row in found), default=None)

    unsafe = [name for name in subject.named("attribute") if name not in scope.safe]
    caveats = [*notes.silent(known - reporting), *notes.folded(folded, unsafe)]
    caveats += notes.unassigned(sum(row[1] for row in found if not row[0]), reporting)
    if strangers := [name for name in scope.customers if name not in reporting | listed]:
        caveats += notes.unknown("customer", strangers, known_customers(workspace))
    if from_events:
        caveats += _event_notes(workspace, subject, scope, scope.period.since or first)
    if from_pulls:
        caveats += notes.stale({customer for (customer,) in _ground(store, scope, "failed_pulls", settings=settings)})
    for kind in ("setting", "interval"):
        if names := subject.named(kind):
            declared = [each.name for each in read_intervals(workspace.config)] if kind == "interval" else []
            caveats += notes.unknown(kind, names, declared or names_of(store, scope, kind))

    everybody = f"{counted(users, 'active user' if from_events else 'user')} at {counted(len(reporting), 'customer')}"
    return Basis(
        since=_text(scope.period.since, scope),
        until=_text(scope.period.until, scope),
        timezone=scope.period.zone.key,
        first_seen=_text(first, scope),
        last_seen=_text(last, scope),
        customers=scope.customers,
        groups=scope.groups,
        customers_reporting=len(reporting),
        customers_known=len(known),
        users=users,
        denominator="; in all, ".join(filter(None, [subject.question.denominator, everybody])),
        notes=tuple(caveats),
    )


def _event_notes(workspace: Workspace, subject: Subject, scope: Scope, start: datetime | None) -> list[Note]:
    events = subject.named("event", "events")
    for interval in read_intervals(workspace.config):
        events += interval.events if interval.name in subject.named("interval") else []
    rows = _ground(workspace.store, scope, "caveats", events=events)
    measured = {name: since for what, name, _, since in rows if what == "measured"}
    sampled: dict[str, int] = dict(_ground(workspace.store, scope, "sampled", events=events))
    missing = [name for name in dict.fromkeys(events) if name not in sampled and name not in measured]
    attributes = [] if events and not sampled else subject.named("attribute")
    unseen = [name for name in attributes if not has_attribute(workspace.store, scope, name, events)]
    return [
        *notes.unknown("attribute", unseen, names_of(workspace.store, scope, "attribute", events) if unseen else []),
        *notes.unmeasured(missing, names_of(workspace.store, scope, "event") if missing else []),
        *notes.measured_late(measured, start),
        *notes.sampled(sum(sampled.values())),
        *notes.losses([(what, reason, amount) for what, reason, amount, _ in rows]),
    ]


def _ground(store: Store, scope: Scope, name: str, **values: object) -> list[Row]:
    sql = sqltext.filled(compose.files("grounds")[name], {key: literal(value) for key, value in values.items()})
    sql = compose.scoped(sql, scope)
    if name not in _ON_EVENTS_ALONE or not scope.cover.version:
        return read(store, sql).rows
    counting, kept = _kept(store.home, scope.cover.version, sql)
    with counting:
        if not kept:
            kept.append(read(store, sql).rows)
        return kept[0]


@lru_cache(maxsize=64)
def _kept(_home: Path, _version: tuple[int, ...], _sql: str) -> tuple[Lock, list[list[Row]]]:
    """Answers in one scope rest on the same counts, so those are made once for as long as the events stay the same."""
    return Lock(), []


def _text(moment: datetime | None, scope: Scope) -> str | None:
    return moment.astimezone(scope.period.zone).isoformat() if moment else None
