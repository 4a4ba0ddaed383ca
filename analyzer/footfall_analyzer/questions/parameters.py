"""A question's parameters: their types, and how what a user typed becomes a value."""

import csv
import math
from datetime import timedelta
from typing import Literal

from footfall_agent.errors import suggestion
from footfall_analyzer.config import Table, duration

MAX_LENGTH = 10_000
MAX_ITEMS = 1_000
PERIODS = ("minute", "hour", "day", "week", "month", "quarter", "year")

type Given = str | int | float | bool | tuple[str, ...]
"""As typed on a command line, or as written in a header."""

type Kind = Literal[
    "event",
    "events",
    "attribute",
    "interval",
    "setting",
    "module",
    "period",
    "choice",
    "duration",
    "integer",
    "number",
    "boolean",
    "text",
    "list",
]


class Parameter(Table, frozen=True):
    """One without a default must be given. A default of "" lets a name or a list be left out."""

    type: Kind = "text"
    description: str = ""
    default: Given | None = None
    choices: tuple[str, ...] = ()
    min: float | None = None
    max: float | None = None
    """For a number, its bounds; for a list, those of its length."""

    def __post_init__(self) -> None:
        if self.type == "choice" and not self.choices:
            raise ValueError("a parameter of the type choice needs choices")
        if self.default is not None:
            try:
                self.value(self.default)
            except ValueError as error:
                raise ValueError(f"default: {error}") from None

    @property
    def fixed_choices(self) -> tuple[str, ...]:
        return self.choices or {"period": PERIODS, "boolean": ("true", "false")}.get(self.type, ())

    def value(self, given: Given) -> Given:
        """What the SQL gets. A duration is in milliseconds, like `duration_ms`."""
        text = as_typed(given)
        if len(text) > MAX_LENGTH:
            raise ValueError(f"the value is longer than {MAX_LENGTH:,} characters")
        match self.type:
            case "events" | "list":
                items = _items(text)
                self._bounded(len(items), "the number of items")
                return items
            case "duration":
                return math.ceil(duration(text) / timedelta(milliseconds=1))
            case "integer" | "number":
                return self._bounded(self._number(text), "the number")
            case "boolean":
                return self._chosen(text.lower()) == "true"
        if not text and self.default != "" and self.type != "text":
            raise ValueError("the value is empty")
        return self._chosen(text) if self.fixed_choices else text

    def _chosen(self, text: str) -> str:
        if text not in self.fixed_choices:
            raise ValueError(f"{text!r} is not a choice{suggestion(text, list(self.fixed_choices))}")
        return text

    def _number(self, text: str) -> float:
        try:
            if abs(number := int(text) if self.type == "integer" else float(text)) < 1 << 63:
                return number
        except ValueError:
            pass
        raise ValueError(f"{text!r} is not a {'whole ' if self.type == 'integer' else ''}number of up to 18 digits")

    def _bounded(self, number: float, what: str) -> float:
        if self.min is not None and number < self.min:
            raise ValueError(f"{what} must be at least {self.min:g}")
        if self.max is not None and number > self.max:
            raise ValueError(f"{what} must be at most {self.max:g}")
        return number


def as_typed(given: Given) -> str:
    """The value as it would be given to --param."""
    match given:
        case bool():
            return str(given).lower()
        case tuple() | list():
            return ",".join(f'"{item.replace('"', '""')}"' if {",", '"'} & set(item) else item for item in given)
    return str(given)


def _items(text: str) -> tuple[str, ...]:
    """Separated by commas or lines. An item that holds a comma is in double quotes."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    items = tuple(item.strip() for row in rows for item in row if item.strip())
    if len(items) > MAX_ITEMS:
        raise ValueError(f"there are more than {MAX_ITEMS:,} items")
    return items
