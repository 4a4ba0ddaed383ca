"""Reads pointcuts.toml into immutable values. An entry with a problem is left out, and the others stand."""

import os

from footfall_agent.documents import read_toml
from footfall_agent.errors import suggestion
from footfall_agent.expressions import Expression, parse_expression
from footfall_agent.keys import KEYS, PRESETS, Key
from footfall_agent.targets import Target, parse_target
from footfall_agent.values import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

type Alternatives = tuple[Expression, ...]
type Table = dict[str, Any]

USER_NAMES = ("user", "username", "user_name", "user_id")
"""Attributes that hold a person, whether or not the file says so."""


class Problem(Value):
    file: str
    entry: str = ""
    key: str = ""
    message: str

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.file, self.entry, self.key, self.message)))


class Entry(Value):
    """What contexts and pointcuts share. `entry` is how a message refers to it, as in "[[pointcut]] 2 (search)"."""

    entry: str
    preset: str = ""
    targets: tuple[Target, ...]
    excludes: tuple[Target, ...] = ()
    on: str = "execution"
    when: Expression | None = None

    def matches(self, module: str, qualname: str) -> bool:
        """Subclasses aside, whether this function is meant."""
        return any(t.matches(module, qualname) for t in self.targets) and not self.leaves_out(module, qualname)

    def leaves_out(self, module: str, qualname: str) -> bool:
        return any(target.matches(module, qualname) for target in self.excludes)

    def expressions(self) -> list[tuple[str, Expression]]:
        """Each expression, after the key that holds it."""
        return [("when", self.when)] if self.when else []


class Context(Entry):
    user: Alternatives = ()
    customer: Alternatives = ()

    def expressions(self) -> list[tuple[str, Expression]]:
        return super().expressions() + [("user", e) for e in self.user] + [("customer", e) for e in self.customer]


class Pointcut(Entry):
    name: str = ""
    within: str = ""
    sample: float = 1.0
    customers: tuple[str, ...] = ()
    capture: tuple[tuple[str, Alternatives], ...] = ()
    pseudonymise: tuple[str, ...] = ()
    advice: str = ""
    rename: tuple[str, ...] = ()
    into: str = ""

    def feature(self, module: str, qualname: str) -> str:
        """The name of a matched function's spans."""
        return self.name or f"{module}:{qualname}"

    def expressions(self) -> list[tuple[str, Expression]]:
        return super().expressions() + [(f"capture.{name}", e) for name, options in self.capture for e in options]


class Config(Value):
    """The entries of presets come first, and have `preset` set."""

    path: str
    service: str = ""
    customer: str = ""
    safe: frozenset[str] = frozenset()
    spool_bytes: int = 1 << 30
    contexts: tuple[Context, ...] = ()
    pointcuts: tuple[Pointcut, ...] = ()
    problems: tuple[Problem, ...] = ()


def load(path: str, home: str | None = None) -> Config:
    """Never raises for a bad or missing file: see `problems`. With a home, the next load is quicker."""
    reader = _Reader(path, home)
    document = reader.document(path)
    agent = reader.agent(document.get("agent", {}))
    safe = set(agent.get("safe", ()))
    for preset in dict.fromkeys(agent.get("presets", ())):
        included = reader.document(os.path.join(PRESETS, f"{preset}.toml"))
        safe.update(included.get("agent", {}).get("safe", ()))
        reader.entries(included, preset)
    reader.entries(document, "")
    pointcuts = reader.linked_pointcuts()
    return Config(
        path=path,
        service=agent.get("service", ""),
        customer=agent.get("customer", ""),
        safe=frozenset(safe),
        spool_bytes=int(agent.get("spool_mb", 1024) * (1 << 20)),
        contexts=tuple(reader.contexts),
        pointcuts=pointcuts,
        problems=tuple(reader.problems),
    )


def summary(problems: tuple[Problem, ...]) -> str:
    """One line, for a service that starts all the same."""
    more = f" (and {len(problems) - 1} more: run `footfall check`)" if len(problems) > 1 else ""
    return " ".join(f"{problems[0]}{more}".splitlines())


def placeholders(template: str) -> list[str]:
    """The pieces of a `rename`: text at the even places, and names of attributes at the odd ones."""
    return template.replace("}", "{").split("{")


class _Reader:
    def __init__(self, path: str, home: str | None) -> None:
        self._home = home
        self.contexts: list[Context] = []
        self.pointcuts: list[Pointcut] = []
        self.problems: list[Problem] = []
        self._path = path
        self._entry = ""

    def _complain(self, key: str, message: str) -> None:
        self.problems.append(Problem(file=self._path, entry=self._entry, key=key, message=message))

    def document(self, path: str) -> Table:
        self._entry = ""
        try:
            document = read_toml(path, self._home)
        except OSError as error:
            self._complain("", str(error.strerror))
        except ValueError as error:
            self._complain("", str(error))
        else:
            for name in sorted(document.keys() - KEYS.keys()):
                self._complain(name, f"unknown table{suggestion(name, list(KEYS))}")
            return document
        return {}

    def agent(self, table: object) -> Table:
        self._entry = "[agent]"
        if isinstance(table, dict):
            return self._checked(table, KEYS["agent"])
        self._complain("", "write it as one table, with single brackets")
        return {}

    def entries(self, document: Table, preset: str) -> None:
        for kind in ("context", "pointcut"):
            self._entry = f"[[{kind}]]"
            tables = document.get(kind, [])
            if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
                self._complain("", "write it with double brackets")
                continue
            for number, table in enumerate(tables, 1):
                name = f" ({table['name']})" if "name" in table else ""
                self._entry = f"{preset} [[{kind}]] {number}{name}".lstrip()
                known = len(self.problems)
                fields = self._checked(table, KEYS[kind]) | {"entry": self._entry, "preset": preset}
                entry = self._context(fields) if kind == "context" else self._pointcut(fields)
                if len(self.problems) > known:
                    continue
                if isinstance(entry, Context):
                    self.contexts.append(entry)
                else:
                    self.pointcuts.append(entry)

    def _checked(self, table: Table, keys: dict[str, Key]) -> Table:
        """The keys whose values are of the right kind."""
        fields = {}
        for name, value in table.items():
            if name not in keys:
                self._complain(name, f"unknown key{suggestion(name, list(keys))}")
                continue
            try:
                fields[name] = _conformed(value, keys[name])
            except ValueError as error:
                self._complain(name, str(error))
        if table.keys() <= keys.keys():  # Otherwise it is likely the one that was misspelt.
            for name, key in keys.items():
                if key.required and name not in table:
                    self._complain(name, "this key is required")
        return fields

    def _parsed[T](self, key: str, texts: tuple[str, ...], parse: Callable[[str], T]) -> tuple[T, ...]:
        try:
            return tuple(map(parse, texts))
        except ValueError as error:
            self._complain(key, str(error))
            return ()

    def _shared(self, fields: Table) -> Table:
        fields["targets"] = self._parsed("target", fields.pop("target", ()), parse_target)
        fields["excludes"] = self._parsed("exclude", fields.pop("exclude", ()), parse_target)
        if "when" in fields:
            fields["when"] = next(iter(self._parsed("when", (fields["when"],), parse_expression)), None)
        if fields.get("on") == "call" and any(target.subclasses for target in fields["targets"]):
            self._complain("target", 'subclasses are matched by their code, so + does not go with on = "call"')
        return fields

    def _context(self, fields: Table) -> Context:
        identity: Table = {
            key: self._parsed(key, fields.get(key, ()), parse_expression) for key in ("user", "customer")
        }
        return Context(**self._shared(fields) | identity)

    def _pointcut(self, fields: Table) -> Pointcut:
        capture = fields.get("capture", {})
        fields["capture"] = tuple((n, self._parsed(f"capture.{n}", t, parse_expression)) for n, t in capture.items())
        people = (name for name in USER_NAMES if name in capture or "advice" in fields)
        fields["pseudonymise"] = (*fields.get("pseudonymise", ()), *people)
        pointcut = Pointcut(**self._shared(fields))
        for key, expression in pointcut.expressions():
            if expression.secrets and key != "when":
                self._complain(key, f"{expression.secrets[0]!r} is named like a secret, so it cannot be captured")
        module, _, function = pointcut.advice.partition(":")
        if pointcut.advice and not all(map(str.isidentifier, f"{module}.{function}".split("."))):
            self._complain("advice", f"{pointcut.advice!r} must name one function, as in 'shop.usage:describe'")
        for name in pointcut.pseudonymise:
            if name not in capture and not pointcut.advice:
                self._complain("pseudonymise", f"{name!r} is not captured{suggestion(name, list(capture))}")
        for pieces in map(placeholders, pointcut.rename):
            if len(pieces) % 2 == 0:
                self._complain("rename", "its braces do not pair up")
            if hidden := set(pieces[1::2]) & set(pointcut.pseudonymise):
                self._complain("rename", f"{min(hidden)!r} is pseudonymised, so it cannot be part of a name")
        if pointcut.into and (unused := fields.keys() & {"name", "rename", "sample"}):
            self._complain(min(unused), "a pointcut with `into` makes no span, so this key has no meaning")
        return pointcut

    def linked_pointcuts(self) -> tuple[Pointcut, ...]:
        """Those whose `within` and `into` name another pointcut."""
        names = {pointcut.name for pointcut in self.pointcuts}
        linked = []
        for pointcut in self.pointcuts:
            self._entry, known = pointcut.entry, len(self.problems)
            for key, name in (("within", pointcut.within), ("into", pointcut.into)):
                if name and name not in names and not self._is_default_name(name):
                    self._complain(key, f"no pointcut is named {name!r}{suggestion(name, sorted(names - {''}))}")
            if len(self.problems) == known:
                linked.append(pointcut)
        return tuple(linked)

    def _is_default_name(self, name: str) -> bool:
        module, _, qualname = name.partition(":")
        return bool(qualname) and any(not p.name and p.matches(module, qualname) for p in self.pointcuts)


def _conformed(value: object, key: Key) -> object:
    if key.kind == "number":
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= key.maximum:
            raise ValueError(f"must be a number above 0 and at most {key.maximum}")
        return float(value)
    if key.kind == "table":
        if not isinstance(value, dict) or "" in value:
            raise ValueError('must be a table, as in { hits = "len(result)" }')
        return {name: _conformed(texts, Key(kind="texts", help="")) for name, texts in value.items()}
    texts: list[Any] = value if isinstance(value, list) and key.kind == "texts" else [value]
    if not all(isinstance(text, str) and text for text in texts) or (key.required and not texts):
        raise ValueError("must be text in quotes" + (", or a list of such texts" if key.kind == "texts" else ""))
    for text in texts:
        if key.choices and text not in key.choices:
            raise ValueError(f"{text!r} is not known{suggestion(text, list(key.choices))}")
    return tuple(texts) if key.kind == "texts" else value
