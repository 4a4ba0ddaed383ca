"""Sets two saved runs side by side, in the shape that `ask --compare` gives."""

from collections import Counter

from msgspec import structs

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.questions import Answer
from footfall_analyzer.questions.answer import Cell
from footfall_analyzer.questions.layout import dimensions, measurable
from footfall_analyzer.saved.runs import open_run
from footfall_analyzer.store import Store

type _Key = tuple[tuple[Cell, ...], int]
"""What a row is about, and how many such rows came before it."""


def compare_runs(store: Store, id: str, other_id: str, measure: str = "") -> Answer:
    """The difference is the first run less the other. A row that one of them lacks is None there, and not zero."""
    if id == other_id:
        raise UsageError(f"both sides of the comparison are the run {id}")
    first, second = _answer(store, id), _answer(store, other_id)
    first, second = _like(first, second), _like(second, first)
    keys = dimensions(first.layout)
    if keys != dimensions(second.layout):
        about = " and by ".join(", ".join(dimensions(each.layout)) or "nothing" for each in (first, second))
        raise UsageError(f"the runs {id} and {other_id} cannot be compared: their rows are by {about}")
    shared = [name for name in measurable(first) if name in measurable(second)]
    if not shared:
        raise UsageError(f"the runs {id} and {other_id} have no number in common")
    if measure and measure not in shared:
        raise UsageError(f"the runs have no measure {measure!r} in common{suggestion(measure, shared)}")
    measure = measure or next((name for name in first.layout.measures if name in shared), shared[0])
    ours, theirs = _figures(first, measure), _figures(second, measure)
    order = list(ours | theirs)
    if first.layout.shape == "series":
        order.sort(key=lambda key: list(map(str, key[0])))
    names = f"{measure} ({id})", f"{measure} ({other_id})"
    return structs.replace(
        first,
        title=first.title if first.title == second.title else f"{first.title}, against {second.title}",
        columns=(*keys, *names, "difference", "change_percent"),
        kinds=(*(first.kinds[first.columns.index(key)] for key in keys), "number", "number", "number", "number"),
        rows=tuple((*key[0], *_beside(ours.get(key), theirs.get(key))) for key in order),
        layout=structs.replace(first.layout, measures=names),
        sql="",
        compared_with=second.basis,
    )


def _answer(store: Store, id: str) -> Answer:
    run, answer = open_run(store, id)
    if answer is None:
        raise UsageError(f"the run {id} failed, so it has no rows: {run.error}")
    return answer


def _like(answer: Answer, other: Answer) -> Answer:
    """An answer with no rows cannot tell its keys from its numbers, so it takes them from the other."""
    if answer.rows or answer.columns != other.columns:
        return answer
    return structs.replace(answer, kinds=other.kinds, layout=other.layout)


def _figures(answer: Answer, measure: str) -> dict[_Key, Cell]:
    places, at = [answer.columns.index(key) for key in dimensions(answer.layout)], answer.columns.index(measure)
    seen: Counter[tuple[Cell, ...]] = Counter()
    figures = {}
    for row in answer.rows:
        about = tuple(row[place] for place in places)
        figures[about, seen[about]] = row[at]
        seen[about] += 1
    return figures


def _beside(ours: Cell, theirs: Cell) -> tuple[Cell, ...]:
    if not isinstance(ours, int | float) or not isinstance(theirs, int | float):
        return ours, theirs, None, None
    difference = round(ours - theirs, 6)
    return ours, theirs, difference, round(100 * difference / abs(theirs), 1) if theirs else None
