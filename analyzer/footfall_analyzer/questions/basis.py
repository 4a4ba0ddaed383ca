"""What an answer rests on, and the reasons to read it with care."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from footfall_agent.errors import suggestion
from footfall_analyzer.literals import literal
from footfall_analyzer.questions import compose, sqltext
from footfall_analyzer.questions.answer import Basis, Note, counted
from footfall_analyzer.questions.files import Question
from footfall_analyzer.questions.parameters import Given
from footfall_analyzer.questions.pickers import names_of
from footfall_analyzer.questions.scope import Scope
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Row, Store
from footfall_analyzer.store.readonly import read

_LISTED = 5
_LOSSES = {
    "dropped": ("span", "dropped in this period, so counts may be too low"),
    "rejected": ("record", "rejected in this period, so counts may be too low"),
    "incomplete": ("event", "stored without an attribute in this period"),
}


@dataclass(frozen=True, slots=True)
class Subject:
    """A question with its parameters' values."""

    question: Question
    values: Mapping[str, Given]
    body: str

    def named(self, *kinds: str) -> list[str]:
        values = (self.values[name] for name, each in self.question.parameters.items() if each.type in kinds)
        return [str(name) for value in values for name in (value if isinstance(value, tuple) else [value]) if name]


def basis_of(store: Store, subject: Subject, scope: Scope, folded: int = 0) -> Basis:
    events = subject.named("event", "events")

    def rows(name: str) -> list[Row]:
        sql = sqltext.filled(sql_beside(__file__, name), {"names": literal(events)})
        return read(store, compose.scoped(sql, scope)).rows

    found, caveats = rows("basis"), rows("caveats")
    reporting = {customer for customer, *_ in found} - {""}
    listed = scope.directory.customers.keys() - set(scope.directory.test)
    known = reporting.union(listed if scope.members is None else scope.members)
    users = sum(row[1] for row in found)
    first, last = min((row[2] for row in found), default=None), max((row[3] for row in found), default=None)
    seen = {name for row in found for name in row[5]}
    measured = {name: since for what, name, _, since in caveats if what == "measured"}
    notes = [
        *_unmeasured(store, scope, [name for name in events if name not in seen], measured),
        *_late(measured, scope.period.since or first),
        *_silent(known - reporting),
        *_sampled(sum(row[4] for row in found)),
        *_losses(caveats),
        *_folded(folded, subject.named("attribute")),
    ]
    everybody = f"{counted(users, 'active user')} at {counted(len(reporting), 'customer')}"
    return Basis(
        since=_text(scope.period.since),
        until=_text(scope.period.until),
        timezone=scope.period.zone.key,
        first_seen=_text(first and first.astimezone(scope.period.zone)),
        last_seen=_text(last and last.astimezone(scope.period.zone)),
        customers=scope.customers,
        groups=scope.groups,
        customers_reporting=len(reporting),
        customers_known=len(known),
        users=users,
        denominator=f"{subject.question.denominator}; in all, {everybody}"
        if subject.question.denominator
        else everybody,
        notes=tuple(notes),
    )


def _unmeasured(store: Store, scope: Scope, unseen: Sequence[str], measured: Mapping[str, datetime]) -> Iterator[Note]:
    if names := [name for name in unseen if name not in measured]:
        others = names_of(store, scope, "event")
        for name in names:
            text = f"{name!r} was not measured here, which does not mean that nobody used it{suggestion(name, others)}"
            yield Note("unmeasured", text if text.endswith("?") else f"{text}.")


def _late(measured: Mapping[str, datetime], start: datetime | None) -> Iterator[Note]:
    for name, since in measured.items():
        if start and since - start > timedelta(days=1):
            yield Note("unmeasured", f"{name!r} was measured only from {since.date()}.")


def _silent(customers: set[str]) -> Iterator[Note]:
    if customers:
        names = ", ".join(sorted(customers)[:_LISTED]) + (", ..." if len(customers) > _LISTED else "")
        text = f"No data from {counted(len(customers), 'customer')} in this period ({names}); that is not zero use."
        yield Note("silent", text, len(customers))


def _sampled(rows: int) -> Iterator[Note]:
    if rows:
        text = "Some events are samples: their calls are estimates, and their users and customers are lower bounds."
        yield Note("estimate", text, rows)


def _losses(caveats: Sequence[Row]) -> Iterator[Note]:
    for kind in ("dropped", "rejected", "incomplete"):
        reasons = sorted(((amount, reason) for what, reason, amount, _ in caveats if what == kind), reverse=True)
        if total := sum(amount for amount, _ in reasons):
            noun, effect = _LOSSES[kind]
            causes = ", ".join(reason for _, reason in reasons[:_LISTED])
            yield Note(kind, f"{counted(total, noun)} {effect} ({causes}).", total)


def _folded(count: int, attributes: Sequence[str]) -> Iterator[Note]:
    if count:
        names = ", ".join(f'"{name}"' for name in attributes) or "its name"
        text = (
            f"{counted(count, 'value')} that fewer than three users share {'is' if count == 1 else 'are'} folded into"
            f" (other). If the attribute never identifies a person, add {names} to `safe` under [privacy] in"
            " footfall.toml."
        )
        yield Note("folded", text, count)


def _text(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
