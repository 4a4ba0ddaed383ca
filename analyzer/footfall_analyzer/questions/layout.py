"""Which columns of a result are its keys, and which is its measure."""

from collections.abc import Sequence

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.questions.answer import Answer, Layout
from footfall_analyzer.questions.files import Question

FOLDED = "folded"


def layout_of(question: Question, measure: str, split: str, columns: Sequence[str], numbers: Sequence[str]) -> Layout:
    for name in filter(None, [*question.keys, question.measure]):
        if name not in columns:
            hint = suggestion(name, list(columns))
            raise UsageError(f"{question.path}: the header names the column {name!r}, which the query lacks{hint}")
    keys = tuple(name for name in question.keys or [c for c in columns if c not in numbers] if name != split)
    measures = [name for name in numbers if name not in {*keys, split, FOLDED}]
    if measure and measure not in measures:
        raise UsageError(f"{question.name} has no measure {measure!r}{suggestion(measure, measures)}")
    chosen = measure or question.measure
    return Layout(question.shape, split, keys, (chosen,) if chosen else tuple(measures[:1]))


def dimensions(layout: Layout) -> list[str]:
    """All the columns that say what a row is about, the split first."""
    return [name for name in (layout.split, *layout.keys) if name]


def measurable(answer: Answer) -> list[str]:
    """The columns that could be the measure."""
    others = {*dimensions(answer.layout), FOLDED}
    kinds = zip(answer.columns, answer.kinds, strict=True)
    return [name for name, kind in kinds if kind == "number" and name not in others]
