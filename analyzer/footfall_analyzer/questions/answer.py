"""An answer, with all that is needed to draw it and to judge it. `msgspec.json` encodes one and decodes it again."""

import math
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal

import msgspec

from footfall_analyzer.formats import as_json, as_text
from footfall_analyzer.plurals import counted
from footfall_analyzer.questions.files import Shape
from footfall_analyzer.questions.request import Request
from footfall_analyzer.store import Result

type Cell = str | int | float | bool | None
type Kind = Literal["text", "number", "boolean", "date", "time"]


class Note(msgspec.Struct, frozen=True):
    """A reason to read the answer with care."""

    kind: Literal[
        "estimate", "dropped", "rejected", "incomplete", "folded", "unmeasured", "silent", "stale", "unassigned"
    ]
    text: str
    count: int = 0


class Basis(msgspec.Struct, frozen=True):
    since: str | None
    until: str | None
    timezone: str
    first_seen: str | None
    last_seen: str | None
    """Where the data in the period begins and ends."""
    customers: tuple[str, ...]
    groups: tuple[str, ...]
    """What the answer was limited to."""
    customers_reporting: int
    customers_known: int
    users: int
    denominator: str
    notes: tuple[Note, ...]

    @property
    def summary(self) -> str:
        """The basis in a line."""
        bounds = [f"{word} {_day(at)}" for word, at in (("from", self.since), ("before", self.until)) if at]
        period = ", ".join(bounds).capitalize() or "All time"
        if self.first_seen and self.last_seen:
            period += f", with data from {self.first_seen[:10]} to {self.last_seen[:10]}"
        limit = f" ({', '.join([*self.customers, *self.groups])})" if self.customers or self.groups else ""
        reported = f"{self.customers_reporting:,} of {counted(self.customers_known, 'customer')} reported{limit}"
        return f"{period} ({self.timezone}). {reported}. Denominator: {self.denominator}."


class Layout(msgspec.Struct, frozen=True):
    """How to draw the rows."""

    shape: Shape
    split: str
    """The column of a split: `customer`, `group` or empty."""
    keys: tuple[str, ...]
    """The other columns that say what a row is about. Those of a series start with its time."""
    measures: tuple[str, ...]
    """The columns to draw: one, or the two sides of a comparison. None if the rows hold no number."""


class Answer(msgspec.Struct, frozen=True):
    request: Request
    """With the defaults of its parameters filled in."""
    title: str
    columns: tuple[str, ...]
    kinds: tuple[Kind, ...]
    rows: tuple[tuple[Cell, ...], ...]
    """Dates and times are ISO 8601 text. None means "not measured" or "does not apply", and never zero."""
    layout: Layout
    basis: Basis
    sql: str
    compared_with: Basis | None = None

    @property
    def result(self) -> Result:
        """The rows with dates and times as objects."""
        parsers = [{"date": date.fromisoformat, "time": datetime.fromisoformat}.get(kind) for kind in self.kinds]
        rows = [
            tuple(
                parse(cell) if parse and isinstance(cell, str) else cell
                for parse, cell in zip(parsers, row, strict=True)
            )
            for row in self.rows
        ]
        return Result(self.columns, rows)

    def as_json(self) -> bytes:
        """One object: `rows` as a list of objects, with the rest beside it."""
        beside = {name: value for name, value in msgspec.structs.asdict(self).items() if name != "rows"}
        return as_json(Result(self.columns, list(self.rows)), **beside)

    def as_parquet(self) -> bytes:
        """The basis travels in the file's metadata."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        rows = self.result.rows
        columns = ([row[index] for row in rows] for index in range(len(self.columns)))
        arrays = [pa.array(_widened(cells)) for cells in columns]
        metadata = {"footfall.basis": msgspec.json.encode(self.basis), "footfall.sql": self.sql}
        file = pa.BufferOutputStream()
        pq.write_table(pa.table(arrays, names=self.columns, metadata=metadata), file)
        return bytes(file.getvalue())


def kinds_of(result: Result) -> tuple[Kind, ...]:
    firsts = (next((row[i] for row in result.rows if row[i] is not None), None) for i in range(len(result.columns)))
    return tuple(map(_kind, firsts))


def as_cell(value: Any) -> Cell:
    match value:
        case None | str() | int():
            return value
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case date():
            return str(msgspec.to_builtins(value))
    return as_text(value)


def _widened(cells: list[Any]) -> list[Any]:
    """Arrow takes integers to have 64 bits and a sign, and finds room for larger ones only as decimals."""
    if any(isinstance(cell, int) and abs(cell) >= 1 << 63 for cell in cells):
        return [None if cell is None else Decimal(cell) for cell in cells]
    return cells


def _kind(value: object) -> Kind:
    match value:
        case bool():
            return "boolean"
        case None | int() | float() | Decimal():
            return "number"
        case datetime():
            return "time"
        case date():
            return "date"
    return "text"


def _day(moment: str) -> str:
    return moment[:19].replace("T", " ").removesuffix(" 00:00:00")
