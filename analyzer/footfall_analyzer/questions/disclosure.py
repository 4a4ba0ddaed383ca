"""Catches a user's question that would show a pseudonym or a rare value by accident.

It guards against a slip, not against the author, who could use `footfall sql`.
"""

import re
from collections.abc import Sequence

from footfall_agent.errors import UsageError
from footfall_analyzer.literals import literal
from footfall_analyzer.plurals import counted
from footfall_analyzer.questions import compose, sqltext
from footfall_analyzer.questions.files import Question
from footfall_analyzer.questions.scope import Scope
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Result, Store
from footfall_analyzer.store.readonly import read

_PSEUDONYM = re.compile(r"(?<![0-9a-f])[0-9a-f]{16}(?![0-9a-f])")
_HASH = 1 << 56  # No count comes near this, and 255 hashes in 256 exceed it.
_SAMPLE = 200


def check_disclosure(store: Store, question: Question, body: str, scopes: Sequence[Scope], result: Result) -> None:
    words = sqltext.words(body)
    attributes = sorted(sqltext.strings(body) - scopes[0].safe)
    for index, column in enumerate(result.columns):
        cells = [row[index] for row in result.rows]
        if {column, *words} & {"user", "user_id", "person"} and any(map(_is_pseudonym, cells)):
            raise UsageError(f"{question.path}: the column {column!r} holds pseudonyms, which no answer shows")
        if column == "attributes" and any(isinstance(cell, dict) and cell.keys() - scopes[0].safe for cell in cells):
            raise UsageError(f"{question.path}: the column {column!r} holds values that may identify a person")
        values = sorted({cell for cell in cells if isinstance(cell, str)} - {"", "(other)", *attributes})
        if values and attributes and "attributes" in words and "may_show" not in words and column != "customer":
            for scope in scopes:
                _check_values(store, question, scope, attributes, values[:: len(values) // _SAMPLE + 1])


def _is_pseudonym(cell: object) -> bool:
    if isinstance(cell, list | tuple):
        return any(map(_is_pseudonym, cell))
    return bool(_PSEUDONYM.search(cell)) if isinstance(cell, str) else isinstance(cell, int) and cell >= _HASH


def _check_values(store: Store, question: Question, scope: Scope, attributes: list[str], values: list[str]) -> None:
    """A column is taken to show an attribute if all that it holds are values of that attribute."""
    sql = sqltext.filled(
        sql_beside(__file__, "disclosure"), {"attributes": literal(attributes), "values": literal(values)}
    )
    for attribute, found, rare in read(store, compose.scoped(sql, scope)).rows:
        if rare and found == len(values):
            raise UsageError(
                f"{question.path}: the answer would show {counted(rare, 'value')} of {attribute!r} that fewer than"
                f" three users share. Group by the value and add HAVING may_show({attribute!r}, value), or, if it"
                f' never identifies a person, add "{attribute}" to `safe` under [privacy] in footfall.toml'
            )
