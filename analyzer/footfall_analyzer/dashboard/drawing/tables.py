"""An answer as a table, with or without bars. A large one is shown a page at a time."""

from dataclasses import dataclass

from footfall_analyzer.dashboard import wording
from footfall_analyzer.dashboard.addresses import Address
from footfall_analyzer.questions import Answer
from footfall_analyzer.questions.answer import Cell, Kind
from footfall_analyzer.questions.layout import FOLDED, dimensions

PAGE_ROWS = 100
MAX_ROWS = 1_000
BY_MEASURE = "-"
"""As an order: downwards by whichever column is drawn."""

_PAGES = {"feature": "/feature", "event": "/feature", "customer": "/customer"}
_CHANGES = {"difference", "change_percent"}
_GAINS = {"users", "users_percent", "customers", "calls", "features", "difference"}


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    heading: str
    kind: Kind
    measure: str
    is_key: bool
    is_gain: bool

    def text(self, value: Cell) -> str:
        if self.is_key and isinstance(value, int) and not isinstance(value, bool):
            return str(value)  # A year or a width is a name, and has no thousands.
        return wording.written(value, self.kind, self.measure, signed=self.name in _CHANGES)

    def direction(self, value: Cell) -> str:
        """Up or down, for a change in something of which more is better."""
        return "" if not self.is_gain or not figure(value) else "up" if figure(value) > 0 else "down"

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
    order: str


def axes(answer: Answer) -> list[str]:
    """The dimensions that it takes to tell the rows apart. A step's number or a date of last use only describes one."""
    layout, kept = answer.layout, dimensions(answer.layout)
    places = {name: answer.columns.index(name) for name in kept}
    if layout.shape != "series":
        for name in sorted(layout.keys, key=lambda name: (answer.kinds[places[name]] == "text", -places[name])):
            others = [each for each in kept if each != name]
            distinct = {tuple(row[places[each]] for each in others) for row in answer.rows}
            if others not in ([], [layout.split]) and len(distinct) == len(answer.rows):
                kept = others
    return kept


def column_of(answer: Answer, name: str) -> Column:
    kind = answer.kinds[answer.columns.index(name)]
    measure = wording.measure_of(answer, name)
    is_gain = name in _CHANGES and "error" not in answer.columns and wording.measure_of(answer, "difference") in _GAINS
    return Column(name, wording.heading(answer, name), kind, measure, name in dimensions(answer.layout), is_gain)


def figure(value: Cell) -> float:
    return value if isinstance(value, int | float) else 0


def table_of(answer: Answer, view: Address, bars: bool) -> Table:
    names = [name for name in view.all("show") if name in answer.columns] or answer.columns
    # A note tells what was folded, and a customer is always one customer.
    hidden = {FOLDED, "customers" if answer.layout.split == "customer" else ""} - {*answer.layout.measures}
    columns = [column_of(answer, name) for name in names if name not in hidden]
    places = [answer.columns.index(column.name) for column in columns]
    order = (
        f"-{answer.layout.measures[0]}"
        if view.get("sort") == BY_MEASURE and answer.layout.measures
        else view.get("sort")
    )
    rows = _sorted(answer, _found(answer, view.get("find")), order)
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
    labels = axes(answer) if bars else []
    bar_column = max((index for index, column in enumerate(columns) if column.name in labels), default=0)
    return Table(columns, shown, skipped, len(rows), size, bar_column, order)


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
    if order == name and name in answer.layout.measures:  # Ties turn round too, so that the least used comes first.
        filled.reverse()
    filled.sort(key=lambda row: (figure(row[at]), str(row[at]).casefold()), reverse=order != name)
    return filled + [row for row in rows if row[at] is None]
