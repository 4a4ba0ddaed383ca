"""The state that all probes share, and what they call for anything that is not worth generating."""

import sys
from _contextvars import ContextVar
from _random import Random
from itertools import count
from posix import urandom
from time import monotonic

from footfall_agent.attributes import MAX_CACHED, MAX_LENGTH, Attribute, People, identity_of, masked, name_of
from footfall_agent.browsers import BROWSER_FROM, Browser
from footfall_agent.config import Config, Pointcut, placeholders
from footfall_agent.expressions import is_secret
from footfall_agent.faults import FAILURES, pass_on_hosts
from footfall_agent.masks import UNMASKED_ATTRIBUTES
from footfall_agent.pseudonyms import NOBODY
from footfall_agent.scopes import Mark, Place, Scope
from footfall_agent.spool import layout
from footfall_agent.spool.folder import Folder
from footfall_agent.spool.layout import FIELD, encoded
from footfall_agent.spool.writer import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from types import FrameType
    from typing import Any

# A call under way: what to call with (call, result, error) when it ends, the place outside it, the place inside it,
# and then whatever its probe wants to keep.
type Call = tuple[Any, ...]
type Probe = Callable[[FrameType], object]

MAX_ADVISED = 64
NO_RESULT = object()


class Recorder:
    def __init__(self, config: Config, key: bytes | None, folder: Folder, process: dict[str, object]) -> None:
        self.config = config
        self.out = Writer(folder, process, self._reseed)
        self.root = Scope(b"%d" % NOBODY, encoded(config.customer))
        self.nowhere: Place = (0, 0, self.root, {})
        self.place = ContextVar("footfall", default=self.nowhere)
        self.running: dict[FrameType, Call] = {}
        self._people = People(key, lambda: self.out.lose("incomplete", "the key could not be read"))
        self._attributes: dict[tuple[str, bool], Attribute] = {}
        self._advice: dict[str, Any] = {}
        self._random = Random()
        # The globals of generated code. Built-ins are among them, because a host's tests may replace those.
        self.names: dict[str, Any] = {
            "len": len,
            "next": next,
            "str": str,
            "type": type,
            "join": b"".join,
            "clock": monotonic,
            "random": self._random.random,
            "pack": layout.SPAN.pack,
            "TAG": layout.SPAN_TAG,
            "END": layout.END,
            "FAILURES": FAILURES,
            "NO_RESULT": NO_RESULT,
            "Mark": Mark,
            "Scope": Scope,
            "pass_on_hosts": pass_on_hosts,
            "recorder": self,
            "ROOT": self.root,
            "out": self.out,
            "running": self.running,
            "current": self.place.get,
            "move": self.place.set,
        }
        self._reseed()

    def _reseed(self) -> None:
        self.names["ids"] = count(1 + (int.from_bytes(urandom(8)) >> 2))
        self._random.seed(int.from_bytes(urandom(16)))

    def attribute(self, name: str, pointcut: Pointcut) -> Attribute:
        kind = (name, name in pointcut.pseudonymise)
        if not (attribute := self._attributes.get(kind)):
            safe = name in UNMASKED_ATTRIBUTES or name in self.config.safe
            make = Browser if name == BROWSER_FROM else Attribute
            attribute = make(masked(name)[:MAX_LENGTH], safe, self._people if kind[1] else None)
            if len(self._attributes) < MAX_CACHED:
                self._attributes[kind] = attribute
        return attribute

    def person(self, value: object) -> bytes:
        return self._people.hashed(identity_of(value))

    def customer(self, value: object) -> bytes:
        return encoded(identity_of(value)[:MAX_LENGTH])

    def failed(self, error: BaseException, key: str, feature: str) -> None:
        pass_on_hosts(error)
        self.out.lose("dropped" if key == "when" else "incomplete", f"{key} raised {name_of(type(error))}", feature)

    def learn(self, scope: Scope, person: bytes | None, customer: bytes | None, entry: str) -> None:
        if scope is self.root:
            self.out.lose("incomplete", "a context's result came outside any request", entry)
        else:
            scope.learn(person, customer)

    def advise(self, pointcut: Pointcut, arguments: Mapping[str, object], feature: str) -> bytes:
        """The attributes that the developer's function gives. Python reports no calls while a probe runs."""
        fields = b""
        try:
            attributes = self._advisor(pointcut.advice)(arguments)
            for name, value in list(({} if attributes is None else attributes).items())[:MAX_ADVISED]:
                if is_secret(name):
                    self.out.lose("incomplete", "advice gave an attribute named like a secret", feature)
                else:
                    fields += self.attribute(name, pointcut).encode(value)
        except FAILURES as error:
            self.failed(error, "advice", feature)
        return fields

    def _advisor(self, advice: str) -> Any:
        if advice not in self._advice:
            module, _, qualname = advice.partition(":")
            if module not in sys.modules:
                # An import that fails is not tried again, since each try would repeat whatever the module does.
                self._advice[advice] = _not_imported
                __import__(module)
                del self._advice[advice]
            function = sys.modules[module]
            for name in qualname.split("."):
                function = getattr(function, name)
            self._advice[advice] = function
        return self._advice[advice]


def _not_imported(arguments: object) -> None:
    raise ImportError


def description(name: str, origin: str, pointcut: Pointcut) -> Callable[[bytes], bytes]:
    """For attributes that may repeat a name or give the span its own: makes the rest of a record, after the error."""
    templates = [list(map(encoded, placeholders(template))) for template in pointcut.rename]
    usual, rest = encoded(name), b"%b%b%b%r" % (FIELD, encoded(origin), FIELD, 1 / pointcut.sample)
    known: dict[bytes, bytes] = {}

    def describe(fields: bytes) -> bytes:
        if described := known.get(fields):
            return described
        parts = fields.split(FIELD)
        attributes = dict(zip(parts[1::2], parts[2::2], strict=True))
        pieces = next((pieces for pieces in templates if attributes.keys() >= {*pieces[1::2]}), [])
        title = b"".join(attributes[piece] if at % 2 else piece for at, piece in enumerate(pieces))
        described = FIELD.join([b"", (title or usual) + rest, *map(FIELD.join, attributes.items())])
        if len(known) >= MAX_CACHED:
            known.clear()
        known[fields] = described
        return described

    return describe
