"""Writes results to standard output, and warnings to standard error."""

import re
import sys
from contextlib import suppress
from decimal import Decimal

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from footfall_agent.errors import UsageError
from footfall_analyzer.formats import as_csv, as_json, as_text
from footfall_analyzer.store import Result

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Outside text with its control characters spelled out, so that it cannot steer the terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def warn(message: str) -> None:
    with suppress(OSError):  # The warning may be that the disk is full, and go to a file on it.
        print(f"footfall: {printable(message)}", file=sys.stderr, flush=True)


def write_result(result: Result, format: str) -> None:
    """As a table, CSV or JSON."""
    if format == "table":
        print_table(result)
    else:
        write_bytes(as_csv(result) if format == "csv" else as_json(result), format)


def print_table(result: Result) -> None:
    header, *lines = (line.rstrip() for line in table_lines(result))
    Console(soft_wrap=True).print(Text(header, "bold"))
    print("\n".join(lines) or "(no rows)")


def table_lines(result: Result) -> list[str]:
    """Numbers go to the right and text to the left. No cell is cut short or wrapped, whatever the width."""
    columns = []
    for index, name in enumerate(result.columns):
        values = [row[index] for row in result.rows]
        cells = [printable(name), *map(cell_text, values)]
        width = max(map(cell_len, cells))
        numeric = any(isinstance(value, int | float | Decimal) for value in values)
        gaps = (" " * (width - cell_len(cell)) for cell in cells)
        columns.append([gap + cell if numeric else cell + gap for gap, cell in zip(gaps, cells, strict=True)])
    return ["  ".join(row) for row in zip(*columns, strict=True)]


def write_bytes(data: bytes, format: str) -> None:
    if format == "parquet" and sys.stdout.isatty():
        raise UsageError("Parquet is binary: send it to a file, as in `--format parquet > answer.parquet`")
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}".rstrip("0").removesuffix(".") if abs(value) >= 0.1 else f"{value:.3g}"
    return printable(as_text(value))
