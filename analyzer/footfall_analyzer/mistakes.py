"""Puts msgspec's validation errors in the words of a TOML file."""

import re
from typing import Any

import msgspec
from msgspec import inspect

from footfall_agent.errors import suggestion

_STEP = re.compile(r"\.(\w+)|\[(\d+)]|\[\.\.\.]")
_KINDS = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


def explain(error: msgspec.ValidationError, value: Any, kind: object, place: str) -> str:
    problem, path = re.findall(r"(?s)\A(.*?)(?: - at (?:`key` in )?`\$(.*)`)?\Z", str(error))[0]
    kinds = _plain(inspect.type_info(kind))
    for key, index in _STEP.findall(path):
        if index:
            place, value = f"{place} #{int(index) + 1}", list(value)[int(index)]
            kinds = [each for kind in kinds if hasattr(kind, "item_type") for each in _plain(kind.item_type)]
        elif key:
            place, value = f"{place}.{key}", value.get(key)
            kinds = [each for field in _fields(kinds) if field.encode_name == key for each in _plain(field.type)]
        else:
            kinds = [each for kind in kinds if isinstance(kind, inspect.DictType) for each in _plain(kind.value_type)]
            if (key := _faulty_key(value, kinds)) is None:
                place += ", one of its values"
                break
            place, value = f"{place}.{key}", value[key]
    problem = _reworded(problem, kinds, place)
    return f"{place.lstrip('.')}: {problem}" if place else problem


def _reworded(problem: str, kinds: list[inspect.Type], place: str) -> str:
    if unknown := re.fullmatch("Object contains unknown field `(.*)`", problem, re.DOTALL):
        return f"unknown key {unknown[1]!r}{suggestion(unknown[1], [field.encode_name for field in _fields(kinds)])}"
    if missing := re.fullmatch("Object missing required field `(.*)`", problem):
        return f"the key {missing[1]!r} is missing"
    if wrong := re.fullmatch("Invalid enum value '(.*)'", problem):
        choices = [str(each) for kind in kinds if isinstance(kind, inspect.LiteralType) for each in kind.values]
        return f"{wrong[1]!r} is not known{suggestion(wrong[1], choices)}"
    if re.fullmatch(r"Expected `\w+` of length >= 1", problem):
        return "it must not be empty"
    if problem == "Expected `array`, got `object`":
        return f"write the table's header with double brackets, [[{re.sub(r' #\d+', '', place)}]]"
    if mismatch := re.fullmatch(r"Expected `([\w |]+)`, got `\w+`", problem):
        return "it must be " + " or ".join(
            _KINDS.get(name, name) for name in mismatch[1].split(" | ") if name != "null"
        )
    return problem


def _plain(kind: inspect.Type) -> list[inspect.Type]:
    """The types that a value may have, without their descriptions."""
    if isinstance(kind, inspect.Metadata):
        return _plain(kind.type)
    return [each for member in kind.types for each in _plain(member)] if isinstance(kind, inspect.UnionType) else [kind]


def _fields(kinds: list[inspect.Type]) -> list[inspect.Field]:
    return [field for kind in kinds if isinstance(kind, inspect.StructType) for field in kind.fields]


def _faulty_key(table: dict[str, Any], kinds: list[inspect.Type]) -> str | None:
    """msgspec does not say under which of a table's own names it failed."""
    for key, value in table.items():
        try:
            for kind in kinds:
                if isinstance(kind, inspect.StructType):
                    msgspec.convert(value, kind.cls)
        except msgspec.ValidationError:
            return key
    return None
