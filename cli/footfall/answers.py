"""Writes an answer to standard output. On a terminal it is drawn to suit its shape."""

import sys
from itertools import groupby

from rich.console import Console
from rich.text import Text

from footfall.charts import bar, sparkline, spread
from footfall.terminal import cell_text, print_table, printable, table_lines, write_bytes
from footfall_analyzer.formats import as_csv
from footfall_analyzer.questions import Answer
from footfall_analyzer.store import Result

_BAR_CELLS = range(8, 31)
_SPARK_CELLS = range(20, 121)


def write_answer(answer: Answer, format: str) -> None:
    if format == "table":
        print_answer(answer)
    elif format == "json":
        write_bytes(answer.as_json(), format)
    else:
        write_bytes(as_csv(answer.result) if format == "csv" else answer.as_parquet(), format)
        for line in _basis_lines(answer):  # The file holds only rows, so its basis goes to whoever made it.
            print(line, file=sys.stderr)


def print_answer(answer: Answer) -> None:
    console = Console(soft_wrap=True)
    console.print(Text(printable(answer.title), "bold underline"), end="\n\n")
    result, layout = _shown(answer), answer.layout
    drawable = result.rows and layout.measures and console.encoding.startswith("utf")
    if layout.shape == "value" and len(result.rows) == 1:
        _print_value(console, result, answer)
    elif layout.shape == "categories" and drawable and not answer.compared_with:
        _print_bars(console, result, layout.measures[0])
    else:
        print_table(result)
        if layout.shape == "series" and drawable and layout.keys:
            print()
            _print_sparklines(console, answer)
    console.print(Text("\n" + "\n".join(_basis_lines(answer)), "dim"))


def _shown(answer: Answer) -> Result:
    """Without the count of folded values, which is in a note, and with a dash where there is no figure."""
    kept = [index for index, name in enumerate(answer.columns) if name != "folded"]
    rows = [tuple("-" if row[index] is None else row[index] for index in kept) for row in answer.result.rows]
    return Result(tuple(answer.columns[index] for index in kept), rows)


def _print_value(console: Console, result: Result, answer: Answer) -> None:
    width = max(map(len, result.columns))
    for name, value in result.records()[0].items():
        style = "bold cyan" if name in answer.layout.measures else ""
        console.print(Text(printable(f"{name:{width}}  ")).append(cell_text(value), style))


def _print_bars(console: Console, result: Result, measure: str) -> None:
    header, *lines = table_lines(result)
    cells = _within(console.width - Text(header).cell_len - 2, _BAR_CELLS)
    figures = [record[measure] if isinstance(record[measure], int | float) else 0 for record in result.records()]
    most = max(figures)
    console.print(Text(f"{header}  ", "bold").append(f"({printable(measure)})", "not bold cyan"))
    for line, figure in zip(lines, figures, strict=True):
        console.print(Text(f"{line}  ").append(bar(figure / most if most > 0 else 0, cells), "cyan"))


def _print_sparklines(console: Console, answer: Answer) -> None:
    """One for each measure, customer and so on, all on the same stretch of time."""
    layout, records = answer.layout, answer.result.records()
    time, *others = layout.keys

    def line_of(record: dict[str, object]) -> str:
        return " ".join(cell_text(record[key]) for key in filter(None, [layout.split, *others]))

    lines = {}
    for name, group in groupby(sorted(records, key=line_of), line_of):
        those = list(group)
        for measure in layout.measures:
            points = {record[time]: record[measure] for record in those if isinstance(record[measure], int | float)}
            if points:
                lines[f"{name} {printable(measure)}".strip()] = points
    width = max(map(len, lines), default=0)
    places = spread([record[time] for record in records], _within(console.width - width - 20, _SPARK_CELLS))
    for name, points in lines.items():
        drawn = sparkline([(places[at], figure) for at, figure in points.items()], max(places.values()) + 1)
        extent = f"  {cell_text(min(points.values()))} to {cell_text(max(points.values()))}"
        console.print(Text(f"{name:{width}}  ").append(drawn, "cyan").append(extent, "dim"))


def _within(cells: int, bounds: range) -> int:
    return min(max(cells, bounds[0]), bounds[-1])


def _basis_lines(answer: Answer) -> list[str]:
    lines = [answer.basis.summary, *(f"Note: {note.text}" for note in answer.basis.notes)]
    if other := answer.compared_with:
        lines += [f"Compared with: {other.summary}", *(f"Note: {note.text}" for note in other.notes)]
    return [printable(line) for line in lines]
