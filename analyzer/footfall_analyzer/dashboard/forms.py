"""The form of a question, made from its parameters."""

from dataclasses import dataclass

from footfall_agent.errors import FootfallError
from footfall_analyzer.dashboard import wording
from footfall_analyzer.dashboard.addresses import PARAMETER, Address
from footfall_analyzer.questions import Parameter, Question, choices
from footfall_analyzer.questions.parameters import as_typed
from footfall_analyzer.workspace import Workspace

_OWNERS = {"event", "events", "interval"}
_LISTS = {"events"}
_LABELS = {"event": "Feature", "events": "Features", "period": "Count by"}


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    parameter: Parameter
    values: tuple[str, ...]
    """One, unless it is a list of events."""
    choices: list[str] | None
    """None for free text."""

    @property
    def label(self) -> str:
        return _LABELS.get(self.name) or wording.label(self.name)

    @property
    def is_missing(self) -> bool:
        return self.parameter.default is None and not any(self.values)


def with_lists_joined(question: Question, page: Address) -> Address:
    """A form has a menu for each item of a list, where a request has one value."""
    lists = (PARAMETER + name for name, each in question.parameters.items() if each.type in _LISTS)
    return page.changed(**{key: as_typed(page.all(f"{key}.item")) for key in lists if page.all(f"{key}.item")}).changed(
        **{key: None for key, _ in page.query if key.endswith(".item")}
    )


def fields_of(workspace: Workspace, question: Question, page: Address) -> list[Field]:
    given = page.request(question.name).parameters
    values = {name: _values(each, given.get(name)) for name, each in question.parameters.items()}
    # The attributes of all events are slow to list, and of no use until the event is chosen.
    waiting = any(
        each.type in _OWNERS and each.default is None and not any(values[name])
        for name, each in question.parameters.items()
    )
    fields = []
    for name, parameter in question.parameters.items():
        offered = [] if waiting and parameter.type == "attribute" else _offered(workspace, question, name, given)
        fields.append(Field(name, parameter, values[name], offered))
    return fields


def _values(parameter: Parameter, given: str | None) -> tuple[str, ...]:
    text = given or as_typed("" if parameter.default is None else parameter.default)
    if parameter.type not in _LISTS:
        return (text,)
    try:
        items = Parameter(type="list").value(text)
    except ValueError:  # The answer says what is wrong with it.
        return ()
    return items if isinstance(items, tuple) else ()


def _offered(workspace: Workspace, question: Question, name: str, given: dict[str, str]) -> list[str] | None:
    """Where the data offers nothing, or cannot be read, the value can still be typed."""
    try:
        return choices(workspace, question, name, given) or None
    except FootfallError, ValueError:
        return None
