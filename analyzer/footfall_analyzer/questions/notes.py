"""The reasons to read an answer with care, in words."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from footfall_agent.errors import suggestion
from footfall_analyzer.plurals import counted
from footfall_analyzer.questions.answer import Note

_LISTED = 5
_LOSSES = {
    "dropped": ("span", "dropped in this period, so counts may be too low"),
    "rejected": ("record", "rejected in this period, so counts may be too low"),
    "incomplete": ("event", "stored without a user, a customer or an attribute in this period"),
}


def unmeasured(names: Sequence[str], others: list[str]) -> Iterator[Note]:
    for name in names:
        yield _hinted(f"{name!r} was not measured here, which does not mean that nobody used it", name, others)


def unknown(kind: str, names: Sequence[str], others: list[str]) -> Iterator[Note]:
    for name in names:
        if name not in others:
            yield _hinted(f"There is no {kind} {name!r} here", name, others)


def measured_late(measured: Mapping[str, datetime], start: datetime | None) -> Iterator[Note]:
    for name, since in sorted(measured.items()):
        if start and since - start > timedelta(days=1):
            yield Note("unmeasured", f"{name!r} was measured only from {since.date()}.")


def silent(customers: Collection[str]) -> Iterator[Note]:
    if customers:
        text = f"No data from {counted(len(customers), 'customer')} ({_some(sorted(customers))}); that is not zero use."
        yield Note("silent", text, len(customers))


def unassigned(users: int, customers: Collection[str]) -> Iterator[Note]:
    if users and customers:
        text = f"No customer is known for {counted(users, 'user')}. Whoever also acts for a customer counts twice."
        yield Note("unassigned", text, users)


def stale(customers: Collection[str]) -> Iterator[Note]:
    if customers:
        who = f"{counted(len(customers), 'customer')} ({_some(sorted(customers))})"
        yield Note("stale", f"The latest pull failed for {who}, so an earlier one is used, if any.", len(customers))


def sampled(rows: int) -> Iterator[Note]:
    if rows:
        text = "Some events are samples: their calls are estimates, and their users and customers are lower bounds."
        yield Note("estimate", text, rows)


def losses(amounts: Sequence[tuple[str, str, int]]) -> Iterator[Note]:
    """From the kind, the reason and the number of each loss."""
    for kind in ("dropped", "rejected", "incomplete"):
        reasons = sorted(((amount, reason) for what, reason, amount in amounts if what == kind), reverse=True)
        if total := sum(amount for amount, _ in reasons):
            noun, effect = _LOSSES[kind]
            yield Note(kind, f"{counted(total, noun)} {effect} ({_some([reason for _, reason in reasons])}).", total)


def folded(count: int, attributes: Sequence[str]) -> Iterator[Note]:
    if count:
        names = ", ".join(f'"{name}"' for name in attributes) or '"NAME"'
        text = (
            f"{counted(count, 'value')} that fewer than three users share {'is' if count == 1 else 'are'} folded into"
            f" (other). If an attribute never identifies a person, declare it in footfall.toml:"
            f" [privacy] safe = [{names}]"
        )
        yield Note("folded", text, count)


def _hinted(text: str, name: str, others: list[str]) -> Note:
    text += suggestion(name, others)
    return Note("unmeasured", text if text.endswith("?") else f"{text}.")


def _some(names: Sequence[str]) -> str:
    return ", ".join([*names[:_LISTED], *["..."] * (len(names) > _LISTED)])
