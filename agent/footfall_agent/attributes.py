"""Turns the host's values into the bytes of a record, without running any of the host's code."""

from footfall_agent.masks import EMAIL, IP_ADDRESS, MASKS
from footfall_agent.pseudonyms import NOBODY, person
from footfall_agent.spool.layout import FIELD, HASHED, encoded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from re import Pattern
    from typing import Any

MAX_LENGTH = 256
MAX_CACHED = 1024
_LONGEST_ADDRESS = 320
_MASK = dict(MASKS)
_compiled: dict[str, Pattern[str]] = {}

# Classes are known by name, since importing their modules would take time and might not find the host's own.
_KEPT: dict[tuple[str, str], str] = {
    ("builtins", "str"): "__str__",
    ("builtins", "int"): "__repr__",
    ("builtins", "float"): "__repr__",
    ("builtins", "complex"): "__repr__",
    ("datetime", "datetime"): "isoformat",
    ("datetime", "date"): "isoformat",
    ("datetime", "time"): "isoformat",
    ("datetime", "timedelta"): "__str__",
    ("decimal", "Decimal"): "__str__",
    ("fractions", "Fraction"): "__str__",
    ("uuid", "UUID"): "__str__",
}

# A metaclass can intercept any ordinary look-up on its classes.
name_of: Callable[[type], str] = vars(type)["__name__"].__get__
ancestry: Callable[[type], tuple[type, ...]] = vars(type)["__mro__"].__get__
_qualname_of: Callable[[type], str] = vars(type)["__qualname__"].__get__
_module_of: Callable[[type], str] = vars(type)["__module__"].__get__


def place_of(kind: type) -> tuple[str, str]:
    """A class's module and qualified name."""
    return _module_of(kind), _qualname_of(kind)


def text_of(value: Any) -> str | None:
    """The value as text, or None if it is not of a kind that is kept."""
    kind = type(value)
    if kind is bool:
        return "true" if value else "false"
    if kind is str or kind is int or kind is float:
        return str(value)
    bases = {place_of(base): base for base in ancestry(kind)}
    if ("enum", "Enum") in bases:
        return text_of(value._value_ if ("http", "HTTPStatus") in bases else value._name_ or value._value_)
    if ("numpy", "number") in bases or ("numpy", "bool") in bases:
        return text_of(value.item())
    for place, base in bases.items():
        if place in _KEPT:
            text: str = getattr(base, _KEPT[place])(value)
            return text
    return None


def identity_of(value: object) -> str:
    """The name of a user or a customer. Raises TypeError for an object, whose type's name would merge them all."""
    text = "" if value is None or value is False else text_of(value)
    if text is None:
        raise TypeError
    return text


def pattern(source: str) -> Pattern[str]:
    """`re` is the one module that the agent imports late: it is slow to load, and by then the host has loaded it."""
    if source not in _compiled:
        import re

        _compiled[source] = re.compile(source, re.ASCII)
    return _compiled[source]


def masked(text: str) -> str:
    """The text without addresses. Of a long one, only the beginning."""
    if len(text) > MAX_LENGTH + _LONGEST_ADDRESS:
        # The cut may fall inside an address, which the patterns then miss. So the end goes, unless it is a mask.
        beginning = masked(text[: MAX_LENGTH + _LONGEST_ADDRESS])
        return beginning[: max(len(beginning) - _LONGEST_ADDRESS, beginning.rfind(">") + 1)]
    if "@" in text or "%40" in text:
        text = pattern(EMAIL).sub(_MASK[EMAIL], text)
    if text.count(".") > 2 or text.count(":") > 1:
        text = pattern(IP_ADDRESS).sub(_MASK[IP_ADDRESS], text)
    return text


class People:
    """Keyed hashes of names, in decimal. The latest are remembered."""

    def __init__(self, key: bytes | None, on_missing_key: Callable[[], None]) -> None:
        self._key = key
        self._on_missing_key = on_missing_key
        self._known: dict[str, bytes] = {}

    def hashed(self, name: str) -> bytes:
        if known := self._known.get(name):
            return known
        if not self._key:
            self._on_missing_key()
            return b"%d" % NOBODY
        hashed = b"%d" % person(self._key, name)
        if len(self._known) >= 16 * MAX_CACHED:
            self._known.clear()
        if len(name) <= MAX_LENGTH:
            self._known[name] = hashed
        return hashed


class Attribute:
    """Encodes one attribute's values, each with its name. `known` has the latest strings, for callers in a hurry."""

    def __init__(self, name: str, safe: bool, people: People | None) -> None:
        self.known: dict[str, bytes] = {}
        self._prefix = FIELD + encoded(name) + FIELD
        self._safe = safe
        self._people = people

    def encode(self, value: Any) -> bytes:
        if value is None:
            return b""
        if self._people:
            name = identity_of(value)
            return self._prefix + HASHED + self._people.hashed(name) if name else b""
        kind = type(value)
        if kind is float or (kind is int and -1e18 < value < 1e18):
            return b"%b%r" % (self._prefix, value)
        if kind is bool:
            return self._prefix + (b"true" if value else b"false")
        text = value if kind is str else text_of(value)
        if not isinstance(text, str):
            text = name_of(kind)
        field = self._prefix + (text if self._safe else masked(text))[:MAX_LENGTH].encode("utf-8", "replace")
        if kind is str and len(text) <= MAX_LENGTH:
            if len(self.known) >= MAX_CACHED:
                self.known.clear()
            self.known[text] = field
        return field
