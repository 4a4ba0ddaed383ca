"""Results as CSV and JSON."""

import csv
import io
from datetime import datetime
from typing import Any

import msgspec

from footfall_analyzer.store import Result

_FORMULA_STARTS = tuple("=+-@\t\r\n\uff1d\uff0b\uff0d\uff20")


def _plain(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


_json = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number")


def as_json(result: Result, **beside: Any) -> bytes:
    return _json.encode({"rows": result.records(), **beside}) + b"\n"


def as_csv(result: Result) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, result.columns))
    writer.writerows(map(_inert, row) for row in result.rows)
    return text.getvalue().encode()


def as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case datetime():
            return value.replace(tzinfo=None).isoformat(" ")
        case bool() | list() | tuple() | dict():
            return _json.encode(value).decode()
    return _plain(value)


def _inert(value: object) -> str:
    """A cell that a spreadsheet will not run: text that starts like a formula gets an apostrophe in front."""
    text = value if type(value) is str else as_text(value)
    return f"'{text}" if type(value) in (str, bytes) and text.lstrip(" ").startswith(_FORMULA_STARTS) else text
