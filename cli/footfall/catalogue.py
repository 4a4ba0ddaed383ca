"""Writes the list of questions."""

from collections.abc import Sequence
from itertools import groupby

import msgspec
from rich.console import Console
from rich.text import Text

from footfall.terminal import print_table, printable, write_result
from footfall_analyzer.questions import Parameter, Question
from footfall_analyzer.questions.parameters import as_typed
from footfall_analyzer.store import Result


def print_catalogue(questions: Sequence[Question]) -> None:
    console = Console(soft_wrap=True)
    width = max(len(question.name) for question in questions)
    ordered = sorted(questions, key=lambda question: (not question.built_in, question.topic))
    for topic, those in groupby(ordered, lambda question: question.topic):
        console.print(Text(printable(topic), "bold"))
        for question in those:
            needed = ", ".join(name for name, each in question.parameters.items() if each.default is None)
            line = Text(printable(f"  {question.name:{width}}  {_plain_title(question)}"))
            console.print(line.append(f"  (needs {needed})" if needed else "", "dim"))
    console.print(Text("\n`footfall questions NAME` describes one, and `footfall ask NAME` answers it.", "dim"))


def print_question(question: Question) -> None:
    Console(soft_wrap=True).print(Text(printable(_plain_title(question)), "bold"))
    print(*map(printable, question.description.splitlines()), "", sep="\n")
    if question.parameters:
        rows = [(name, *_described(each)) for name, each in question.parameters.items()]
        print_table(Result(("parameter", "type", "default", "description"), rows))
        print()
    needed = [f" -p {name}={each.type.upper()}" for name, each in question.parameters.items() if each.default is None]
    print(
        printable(f"Ask:  footfall ask {question.name}{''.join(needed)}"), printable(f"File: {question.path}"), sep="\n"
    )


def write_catalogue(questions: Sequence[Question], format: str) -> None:
    fields = ("title", "description", "topic", "shape", "parameters", "built_in")
    rows = [(each.name, *(msgspec.to_builtins(getattr(each, field)) for field in fields)) for each in questions]
    write_result(Result(("name", *fields), rows), format)


def _plain_title(question: Question) -> str:
    return question.titled({name: name.upper() for name in question.parameters})


def _described(parameter: Parameter) -> tuple[str, str, str]:
    default = "(needed)" if parameter.default is None else as_typed(parameter.default)
    return "|".join(parameter.fixed_choices) or parameter.type, default, parameter.description
