"""Finds the entries that match a function, in a time that does not grow with the number of literal targets."""

from footfall_agent.config import Entry
from footfall_agent.targets import Target

# An entry, and its targets with a + if it is only through those that it may match.
type Match = tuple[Entry, tuple[Target, ...]]


class Index:
    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries
        self._literal: dict[str, dict[str, list[int]]] = {}
        self._patterned: dict[str, list[int]] = {}
        self._modules: dict[tuple[str, ...], bool] = {}
        targets = [(number, target) for number, entry in enumerate(entries) for target in entry.targets]
        self._patterns = [(number, target) for number, target in targets if not target.is_literal]
        self._families = [(number, target) for number, target in targets if target.subclasses]
        for number, target in targets:
            if target.is_literal:
                functions = self._literal.setdefault(".".join(target.module), {})
                functions.setdefault(".".join(target.qualname), []).append(number)

    def may_match(self, names: tuple[str, ...]) -> bool:
        if names not in self._modules:
            self._modules[names] = any(name in self._literal or self._patterned_in(name) for name in names)
        return self._modules[names]

    def matches(self, names: tuple[str, ...], qualname: str) -> list[Match]:
        if not self._families and not self.may_match(names):
            return []
        numbers: list[int] = []
        for name in names:
            numbers += self._patterned_in(name)
            if name in self._literal:
                numbers += self._literal[name].get(qualname.replace(".<locals>", ""), ())
        owner, _, method = qualname.rpartition(".")
        is_method = bool(owner) and not owner.endswith("<locals>")
        if is_method and self._families:
            numbers += [number for number, target in self._families if target.matches_method(method)]
        if not numbers:
            return []
        found: list[Match] = []
        for entry in map(self._entries.__getitem__, sorted(set(numbers))):
            families = tuple(t for t in entry.targets if t.subclasses and is_method and t.matches_method(method))
            plain = any(t.matches(name, qualname) for t in entry.targets if not t.subclasses for name in names)
            if (plain or families) and not any(entry.leaves_out(name, qualname) for name in names):
                found.append((entry, () if plain else families))
        return found

    def _patterned_in(self, module: str) -> list[int]:
        if module not in self._patterned:
            self._patterned[module] = [number for number, target in self._patterns if target.matches_module(module)]
        return self._patterned[module]
