"""The names by which pointcuts know modules, classes and functions."""

import sys
from types import CodeType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

MAIN = ("__main__", "__mp_main__")

_IS_FUNCTION, _VARARGS, _VARKEYWORDS = 0x01, 0x04, 0x08
_GENERATOR, COROUTINE, _ASYNC_GENERATOR = 0x20, 0x80, 0x200
ASYNCHRONOUS = COROUTINE | _ASYNC_GENERATOR
SUSPENDS = ASYNCHRONOUS | _GENERATOR


def module_names(name: str, variables: Mapping[str, Any] | None = None) -> tuple[str, ...]:
    """A script goes by the name that it would be imported under, and also by `__main__`."""
    if name not in MAIN:
        return (name,)
    if variables is None:
        variables = getattr(sys.modules.get(name), "__dict__", {})
    if spec := variables.get("__spec__"):
        return (spec.name, "__main__")
    if not (path := variables.get("__file__")) or path == "<stdin>":
        return ("__main__",)
    return (path.rpartition("/")[2].removesuffix(".py"), "__main__")


def is_named_function(code: CodeType) -> bool:
    """Not a lambda, a generator expression, a class body, an annotation, a type alias or what `dataclass` writes."""
    return bool(
        code.co_flags & _IS_FUNCTION
        and code.co_name[:1] != "<"
        and code.co_name != "__annotate__"
        and code.co_varnames[:1] != (".format",)
        and not (code.co_filename == "<string>" and code.co_qualname.startswith("__create_fn__"))
    )


def functions_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if type(constant) is CodeType:
            if is_named_function(constant):
                yield constant
            yield from functions_in(constant)


def parameters_of(code: CodeType) -> tuple[str, ...]:
    count = code.co_argcount + code.co_kwonlyargcount
    return code.co_varnames[: count + bool(code.co_flags & _VARARGS) + bool(code.co_flags & _VARKEYWORDS)]


def class_named(variables: Mapping[str, Any], qualname: str) -> type | None:
    found = None
    for name in qualname.split("."):
        found = variables.get(name)
        if not issubclass(type(found), type):
            return None
        variables = vars(found)
    return found
