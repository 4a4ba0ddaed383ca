"""Turns choices from menus into an ordinary question file."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import jinja2

from footfall_agent.errors import FootfallError, UsageError, suggestion
from footfall_analyzer.config import Config
from footfall_analyzer.dashboard.addresses import Address
from footfall_analyzer.dashboard.drawing import CHARTS
from footfall_analyzer.questions import Question, parse_question, read_catalogue
from footfall_analyzer.questions.library import FOLDER

MAX_FILTERS = 8
MAX_TITLE = 120

MEASURES = {
    "users": ("Users", "uniqExactIf(user_id, user_id != 0)"),
    "customers": ("Customers", "uniqExactIf(customer, customer != '')"),
    "calls": ("Uses", "toUInt64(round(sum(weight)))"),
    "calls_per_user": (
        "Uses per user",
        "round(sumIf(weight, user_id != 0) / nullIf(uniqExactIf(user_id, user_id != 0), 0), 2)",
    ),
    "errors": ("Errors", "toUInt64(round(sumIf(weight, error != '')))"),
    "median_ms": ("Median duration", "round(quantileExactInclusiveOrNull(0.5)(duration_ms), 3)"),
}
TESTS = ("is", "is not", "contains", "is set", "is not set")
UNITS = ("day", "week", "month")
ATTRIBUTE = "attribute:"

_NAME_LENGTH = 60  # At four bytes a character, this still fits in a file's name.


@dataclass(frozen=True, slots=True)
class Filter:
    attribute: str
    test: str
    value: str

    @property
    def compares_value(self) -> bool:
        return not self.test.endswith("set")

    def __str__(self) -> str:
        return f"{self.attribute} {self.test} {self.value if self.compares_value else ''}".strip()


@dataclass(frozen=True, slots=True)
class Design:
    """Whatever goes in the query's own text is one of the fixed choices above."""

    title: str = ""
    event: str = ""
    filters: tuple[Filter, ...] = ()
    measure: str = "users"
    over: str = ""
    split: str = ""
    """Empty, `customer`, `feature`, or `attribute:` and a name."""
    chart: str = ""

    def __post_init__(self) -> None:
        _check("measure", self.measure, MEASURES)
        _check("step in time", self.over, ("", *UNITS))
        _check("split", "" if self.attribute else self.split, ("", "customer", "feature"))
        _check("chart", self.chart, ("", *CHARTS))
        for each in self.filters:
            _check("filter", each.test, TESTS)
        if len(self.filters) > MAX_FILTERS or len(self.title) > MAX_TITLE:
            raise UsageError(f"a question can have {MAX_FILTERS} filters, and a title of {MAX_TITLE} characters")

    @classmethod
    def of(cls, form: Address) -> Self:
        filters = [
            Filter(form.get(f"filter{n}"), form.get(f"test{n}", "is"), form.get(f"value{n}"))
            for n in range(1, MAX_FILTERS + 2)
        ]
        return cls(
            " ".join(form.get("title").split()),
            form.get("event"),
            tuple(each for each in filters if each.attribute),
            form.get("count", "users"),
            form.get("over"),
            form.get("split"),
            form.get("chart"),
        )

    @property
    def attribute(self) -> str:
        return self.split.removeprefix(ATTRIBUTE) if self.split.startswith(ATTRIBUTE) else ""

    @property
    def compares_values(self) -> bool:
        return any(each.compares_value for each in self.filters)

    @property
    def summary(self) -> str:
        splits = " and ".join(filter(None, [self.attribute or self.split, self.over]))
        filters = " and ".join(map(str, self.filters))
        words = f"{MEASURES[self.measure][0]} of {self.event or 'any feature'}"
        return words + (f" where {filters}" if filters else "") + (f", by {splits}" if splits else "")

    def finished(self) -> Design:
        """With a title, and without the filters that still lack their value."""
        design = replace(self, filters=tuple(each for each in self.filters if each.value or not each.compares_value))
        return replace(design, title=self.title or design.summary[:MAX_TITLE])


def text_of(design: Design) -> str:
    design = design.finished()
    return _TEMPLATE.render(design=design, description=f"{design.summary}.", measure=MEASURES[design.measure][1])


def draft_of(design: Design) -> Question:
    return parse_question(text_of(design), Path("draft.sql"))


def save(config: Config, design: Design) -> str:
    """Write a new file in `questions/`, and give the question's name. No file is ever replaced."""
    draft = draft_of(design)
    name = "-".join(re.findall(r"[^\W_]+", draft.title.lower()))[:_NAME_LENGTH].strip("-")
    if not name:
        raise UsageError("the title needs a letter or a digit")
    catalogue = read_catalogue(config)
    taken = UsageError(f"there is already a question named {name!r}: choose another title")
    if name in map(str.lower, [*catalogue.questions, *catalogue.faults]):
        raise taken
    folder = config.folder / FOLDER
    try:
        folder.mkdir(exist_ok=True)
        with (folder / f"{name}.sql").open("x", encoding="utf-8") as file:
            file.write(text_of(design))
    except OSError as error:
        if isinstance(error, FileExistsError) and folder.is_dir():
            raise taken from None
        raise FootfallError(f"cannot save in {folder}: {error.strerror}") from None
    return name


def _check(what: str, value: str, valid: Collection[str]) -> None:
    if value not in valid:
        raise UsageError(f"there is no {what} {value!r}{suggestion(value, list(filter(None, valid)))}")


def _toml(text: str) -> str:
    """JSON's strings are TOML's, but for DEL. An asterisk could end the comment that the header is in."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f").replace("*", r"\u002a")


_environment = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_environment.filters["toml"] = _toml
_TEMPLATE = _environment.get_template("question.sql.jinja")
