"""An answer as a table, with or without bars. A large one is shown a page at a time."""

from dataclasses import dataclass

from footfall_analyzer.dashboard import wording
from footfall_analyzer.dashboard.addresses import Address
from footfall_analyzer.questions import Answer
from footfall_analyzer.questions.answer import Cell, Kind
from footfall_analyzer.questions.layout import FOLDED

PAGE_ROWS = 100
MAX_ROWS = 1_000

_PAGES = {"feature": "/feature", "event": "/feature", "customer": "/customer"}
_CHANGES = {"difference", "change_percent"}


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    heading: str
    kind: Kind
    measure: str
    is_key: bool

    def text(self, value: Cell) -> str:
        if self.is_key and isinstance(value, int) and not isinstance(value, bool):
            return str(value)  # A year or a width is a name, and has no thousands.
        return wording.written(value, self.kind, self.measure, signed=self.name in _CHANGES)

    def direction(self, value: Cell) -> str:
        """For a change: up or down."""
        return "" if self.name not in _CHANGES or not figure(value) else "up" if figure(value) > 0 else "down"

    def page(self, value: Cell) -> str:
        """The path of the page about the value, if it has one."""
        is_name = isinstance(value, str) and value and not value.startswith("(")
        return _PAGES.get(self.name, "") if is_name else ""


@dataclass(frozen=True, slots=True)
class Row:
    cells: tuple[Cell, ...]
    bar: float | None
    """Its length, as a percentage of the longest."""


@dataclass(frozen=True, slots=True)
class Table:
    columns: list[Column]
    rows: list[Row]
    skipped: int
    total: int
    size: int
    bar_column: int


def dimensions(answer: Answer) -> list[str]:
    return [name for name in (answer.layout.split, *answer.layout.keys) if name]


def column_of(answer: Answer, name: str) -> Column:
    kind = answer.kinds[answer.columns.index(name)]
    measure = wording.measure_of(answer, name)
    return Column(name, wording.heading(answer, name), kind, measure, name in dimensions(answer))


def figure(value: Cell) -> float:
    return value if isinstance(value, int | float) else 0


def table_of(answer: Answer, view: Address, bars: bool) -> Table:
    names = [name for name in view.all("show") if name in answer.columns] or answer.columns
    columns = [column_of(answer, name) for name in names if name != FOLDED]
    places = [answer.columns.index(column.name) for column in columns]
    rows = _sorted(answer, _found(answer, view.get("find")), view.get("sort"))
    size = min(view.number("rows") or PAGE_ROWS, MAX_ROWS)
    skipped = min(view.number("skip"), max(len(rows) - 1, 0))
    measure = answer.columns.index(answer.layout.measures[0]) if bars else 0
    longest = max((figure(row[measure]) for row in answer.rows), default=0) or 1
    shown = [
        Row(
            tuple(row[place] for place in places),
            round(100 * max(figure(row[measure]) / longest, 0), 1) if bars else None,
        )
        for row in rows[skipped : skipped + size]
    ]
    bar_column = max((index for index, column in enumerate(columns) if column.is_key), default=0)
    return Table(columns, shown, skipped, len(rows), size, bar_column)


def _found(answer: Answer, text: str) -> list[tuple[Cell, ...]]:
    if not (text := text.strip().casefold()):
        return list(answer.rows)
    return [row for row in answer.rows if any(isinstance(cell, str) and text in cell.casefold() for cell in row)]


def _sorted(answer: Answer, rows: list[tuple[Cell, ...]], order: str) -> list[tuple[Cell, ...]]:
    """By a column, downwards if its name has a minus sign in front. Rows with no value come last either way."""
    if (name := order.removeprefix("-")) not in answer.columns:
        return rows
    at = answer.columns.index(name)
    filled = [row for row in rows if row[at] is not None]
    filled.sort(key=lambda row: (figure(row[at]), str(row[at]).casefold()), reverse=order != name)
    return filled + [row for row in rows if row[at] is None]
