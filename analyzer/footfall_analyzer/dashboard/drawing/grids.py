"""An answer with two dimensions as a heat map."""

import math
from collections import defaultdict
from dataclasses import dataclass

from footfall_analyzer.dashboard.addresses import Address
from footfall_analyzer.dashboard.drawing.tables import Column, axes, column_of, figure
from footfall_analyzer.questions import Answer
from footfall_analyzer.questions.answer import Cell

SHADES = 6
PAGE_ROWS = 50
PAGE_COLUMNS = 20


@dataclass(frozen=True, slots=True)
class Axis:
    column: Column
    values: list[Cell]
    skipped: int
    total: int
    size: int


@dataclass(frozen=True, slots=True)
class Grid:
    down: Axis
    across: Axis
    measure: Column
    cells: dict[tuple[Cell, Cell], Cell]
    most: float
    is_turned: bool

    def shade(self, value: Cell) -> int:
        return math.ceil(SHADES * figure(value) / self.most) if figure(value) > 0 else 0


def grid_of(answer: Answer, view: Address) -> Grid:
    is_turned = bool(view.number("turn"))
    names = axes(answer)[:: -1 if is_turned else 1]
    down, across, measure = (answer.columns.index(name) for name in (*names, answer.layout.measures[0]))

    def axis(place: int, skip: str, size: int) -> Axis:
        totals: dict[Cell, float] = defaultdict(float)
        for row in answer.rows:
            totals[row[place]] += figure(row[measure])
        column = column_of(answer, answer.columns[place])
        if column.kind == "text":
            values = sorted(totals, key=lambda value: -totals[value])
        else:
            values = sorted(totals, key=lambda value: (figure(value), str(value)))
        skipped = min(view.number(skip), len(values) - 1)
        return Axis(column, values[skipped : skipped + size], skipped, len(values), size)

    return Grid(
        axis(down, "skip_down", min(view.number("rows") or PAGE_ROWS, PAGE_ROWS)),
        axis(across, "skip_across", PAGE_COLUMNS),
        column_of(answer, answer.layout.measures[0]),
        {(row[down], row[across]): row[measure] for row in answer.rows},
        max(figure(row[measure]) for row in answer.rows),
        is_turned,
    )
