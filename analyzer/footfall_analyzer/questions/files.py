"""A question file: a TOML header in a leading comment, and then one query."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, field

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.config import Table, convert, read_text
from footfall_analyzer.questions import sqltext
from footfall_analyzer.questions.parameters import Given, Parameter

MAX_BYTES = 100_000

type Shape = Literal["value", "series", "categories", "table"]
Identifier = Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]

_HEADER = re.compile(r"(\s*)/\*(.*?)\*/", re.DOTALL)


class Use(Table, frozen=True):
    """Another question, whose rows are read as a table. A value such as "{event}" passes a parameter on."""

    question: str
    parameters: dict[str, Given] = field(default_factory=dict)


class Header(Table, frozen=True):
    title: Annotated[str, Meta(min_length=1)]
    description: str = ""
    topic: str = "Your own"
    shape: Shape = "table"
    chart: Literal["", "figures", "line", "columns", "bars", "heatmap", "table"] = ""
    """How the dashboard first draws it. By default, to suit the shape."""
    keys: tuple[str, ...] = ()
    """The columns that say what a row is about. By default, those that are not numbers."""
    measure: str = ""
    """The column that is drawn and compared. By default, the first number."""
    by: str = ""
    """The split that applies unless the request names another."""
    denominator: str = ""
    parameters: dict[Identifier, Parameter] = field(default_factory=dict)
    uses: dict[Identifier, str | Use] = field(default_factory=dict)


class Question(Header, frozen=True, kw_only=True):
    name: str
    sql: str
    """With an empty line for each line of the header, so that the engine's line numbers are the file's."""
    path: str
    built_in: bool = False

    def titled(self, values: Mapping[str, str]) -> str:
        return re.sub(r"\{(\w+)}", lambda name: values.get(name[1], name[0]), self.title).strip()

    @property
    def used(self) -> dict[str, Use]:
        return {table: Use(question=use) if isinstance(use, str) else use for table, use in self.uses.items()}


def read_question(path: Path, built_in: bool = False) -> Question:
    return parse_question(read_text(path, MAX_BYTES), path, built_in)


def parse_question(text: str, path: Path, built_in: bool = False) -> Question:
    """The question in a text that is, or will be, saved at `path`."""
    if not (comment := _HEADER.match(text := re.sub(r"\r\n?", "\n", text))):
        raise UsageError(f'{path}: the file must start with a header in a comment, such as /* title = "My title" */')
    try:
        header = convert(tomllib.loads(comment[1] + comment[2]), Header)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: the header is not valid TOML: {error}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    if not (sql := sqltext.without_ending(text[comment.end() :])):
        raise UsageError(f"{path}: there is no query after the header")
    if not sqltext.is_one_query(sql):
        raise UsageError(f"{path}: a question is one query, which starts with SELECT or WITH")
    for name in sorted(sqltext.placeholders(sql) - header.parameters.keys()):
        hint = suggestion(name, list(header.parameters))
        raise UsageError(f"{path}: the query has {{{name}}}, which the header does not declare as a parameter{hint}")
    for name in header.parameters:
        if any(f"{{{name}}}" in string for string in sqltext.strings(sql)):
            raise UsageError(f"{path}: {{{name}}} is inside quotes, where it is not filled in; write it without them")
    sql = "\n" * comment[0].count("\n") + sql
    return Question(**msgspec.structs.asdict(header), name=path.stem, sql=sql, path=str(path), built_in=built_in)
