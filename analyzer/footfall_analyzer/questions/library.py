"""Finds the questions: the built-in ones, and the user's own in `questions/` beside footfall.toml."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.config import Config
from footfall_analyzer.questions.files import Question, read_question

FOLDER = "questions"
MAX_USES = 32


@dataclass(frozen=True, slots=True)
class Catalogue:
    questions: Mapping[str, Question]
    faults: Mapping[str, str]
    """What is wrong with each file that is left out, by the question's name."""

    def __getitem__(self, name: str) -> Question:
        if name in self.faults:
            raise UsageError(self.faults[name])
        if name not in self.questions:
            hint = suggestion(name, list(self.questions)) or "; `footfall questions` lists them"
            raise UsageError(f"there is no question {name!r}{hint}")
        return self.questions[name]

    def used_by(self, question: Question, name: str) -> Question:
        """A user's file can take a built-in question's name, but never changes another built-in question."""
        return _built_in()[name] if question.built_in else self[name]

    def check_uses(self, question: Question) -> None:
        """Refuse a question that builds on itself, on a faulty one, or on too many."""
        trails = [[question]]
        for trail in trails:
            for use in trail[-1].used.values():
                try:
                    used = self.used_by(trail[-1], use.question)
                except UsageError as error:
                    raise UsageError(f"{question.path}: it builds on {use.question!r}, but {error}") from None
                if used.path in (earlier.path for earlier in trail):
                    cycle = " -> ".join(each.name for each in [*trail, used])
                    raise UsageError(f"{question.path}: these questions build on each other in a cycle: {cycle}")
                trails.append([*trail, used])
            if len(trails) > MAX_USES + 1:
                raise UsageError(f"{question.path}: it builds on more than {MAX_USES} questions in all")


def read_catalogue(config: Config) -> Catalogue:
    """Reads the user's files anew each time. A faulty one costs only itself and those that build on it."""
    questions, faults = dict(_built_in()), {}
    for path in sorted((config.folder / FOLDER).glob("[!.]*.sql", case_sensitive=False)):
        try:
            questions[path.stem] = read_question(path)
        except UsageError as error:
            faults[path.stem] = str(error)
    unchecked = Catalogue(questions, dict(faults))
    for question in questions.values():
        try:
            unchecked.check_uses(question)
        except UsageError as error:
            faults[question.name] = str(error)
    return Catalogue({name: questions[name] for name in sorted(questions.keys() - faults.keys())}, faults)


@cache
def _built_in() -> Mapping[str, Question]:
    paths = Path(__file__).with_name("catalogue").glob("*.sql")
    return {path.stem: read_question(path, built_in=True) for path in paths}
