"""Puts a question, those that it builds on and the relations that they read together into one query."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from string import Template

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.literals import literal
from footfall_analyzer.questions import sqltext
from footfall_analyzer.questions.files import Question
from footfall_analyzer.questions.library import Catalogue
from footfall_analyzer.questions.parameters import Given
from footfall_analyzer.questions.scope import Scope
from footfall_analyzer.questions.sqltext import nested
from footfall_analyzer.summaries import Cover


def with_defaults(question: Question, given: Mapping[str, Given]) -> dict[str, Given]:
    """A value for each of the question's parameters."""
    for name in sorted(given.keys() - question.parameters.keys()):
        hint = suggestion(name, list(question.parameters))
        raise UsageError(f"{question.name} has no parameter {name!r}{hint}")
    complete = {}
    for name, parameter in question.parameters.items():
        if (value := given.get(name, parameter.default)) is None:
            about = f" ({parameter.description})" if parameter.description else ""
            raise UsageError(f"{question.name} needs --param {name}={parameter.type.upper()}{about}")
        complete[name] = value
    return complete


def values_of(question: Question, given: Mapping[str, Given]) -> dict[str, Given]:
    values = {}
    for name, value in with_defaults(question, given).items():
        try:
            values[name] = question.parameters[name].value(value)
        except ValueError as error:
            raise UsageError(f"{question.name}: the parameter {name}: {error}") from None
    return values


def own_sql(question: Question, given: Mapping[str, Given]) -> str:
    return sqltext.filled(question.sql, {name: literal(value) for name, value in values_of(question, given).items()})


def body(question: Question, given: Mapping[str, Given], catalogue: Catalogue) -> str:
    """The question's query with its values filled in, and with the questions that it uses as tables."""
    sql = own_sql(question, given)
    given = with_defaults(question, given)
    passed_on: dict[Given, Given] = {f"{{{name}}}": value for name, value in given.items()}
    parts = []
    for table, use in question.used.items():
        used = catalogue.used_by(question, use.question)
        values = {name: value for name, value in given.items() if name in used.parameters}
        values |= {name: passed_on.get(value, value) for name, value in use.parameters.items()}
        try:
            parts.append(f"{table} AS {nested(body(used, values, catalogue))}")
        except UsageError as error:
            raise UsageError(f"{question.path}: uses.{table}: {error}") from None
    return f"WITH\n{',\n'.join(parts)}\nSELECT * FROM {nested(sql)}" if parts else sql


def scoped(sql: str, scope: Scope, select: str = "*") -> str:
    """A query that runs by itself. In it, `events` and the other relations hold only what is in the scope."""
    summaries = scope.summaries
    needed = {name: _summarised(name, text, summaries) for name, text in relations_in(sql).items()}
    mentioned = sqltext.words("\n".join([sql, *needed.values()]))
    functions = {name: text for name, text in files("functions").items() if name in mentioned}
    mentioned |= sqltext.words("\n".join(functions.values()))
    parts = [f"{term} AS {name}" for name, term in scope.terms().items() if name in mentioned]
    parts += [f"{nested(text)} AS {name}" for name, text in functions.items()]
    parts += [f"{name} AS {nested(text)}" for name, text in needed.items()]
    return f"WITH\n{',\n'.join([*parts, f'answer AS {nested(sql)}'])}\nSELECT {select} FROM answer"


def relations_in(sql: str, reader: str = "") -> dict[str, str]:
    """The relations that a query reads, each after those that it reads in turn."""
    needed: dict[str, str] = {}
    for name in sorted((sqltext.tables(sql) - {reader}) & files("relations").keys()):
        text = files("relations")[name]
        needed |= relations_in(text, name) | {name: text}
    return needed


def _summarised(name: str, plain: str, summaries: Cover) -> str:
    """A relation's rows from the events that no summary covers, and from the summaries."""
    folders = {"by_month": summaries.months, "by_day": summaries.days}
    parts = [files(folder)[name] for folder, spans in folders.items() if spans and name in files(folder)]
    if not parts:
        return plain
    # Only a relation without repeats has to combine the rows.
    whole = files("summarised").get(name, "SELECT * FROM $plain\nUNION ALL\n$summaries")
    return Template(whole).substitute(plain=nested(plain), summaries="\nUNION ALL\n".join(map(nested, parts)))


@cache
def files(folder: str) -> Mapping[str, str]:
    paths = sorted(Path(__file__).with_name(folder).glob("*.sql"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}
