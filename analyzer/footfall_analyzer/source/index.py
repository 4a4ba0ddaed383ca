"""Which functions in the source a target matches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from footfall_agent.targets import Target
from footfall_analyzer.source.modules import Module, Modules
from footfall_analyzer.source.outline import Outline, outline

type Name = tuple[str, str]
"""A module, and a qualified name in it."""

_MAX_HOPS = 20


@dataclass(frozen=True, slots=True)
class Match:
    module: str
    qualname: str
    file: Path | None
    line: int = 0
    parameters: tuple[str, ...] | None = None
    """None when the source does not tell, as for a C function."""

    def __str__(self) -> str:
        return f"{self.module}:{self.qualname}"


class Index:
    def __init__(self, search_path: Sequence[str | Path], read: Callable[[Path], Outline] = outline) -> None:
        self.modules = Modules(search_path)
        self._read = cache(read)

    def outline(self, module: Module | None) -> Outline:
        return self._read(module.file) if module and module.file else Outline()

    def named_by(self, target: Target) -> list[Module]:
        return [module for module in self.modules.candidates(target.module) if target.matches_module(module.name)]

    def functions(self, module: Module) -> Iterator[Match]:
        for function in self.outline(module).functions:
            yield Match(module.name, function.qualname, module.file, function.line, function.parameters)

    def matches(self, target: Target, on: str = "execution") -> Iterator[Match]:
        if target.subclasses:
            yield from self._overrides(target)
            return
        for module in self.named_by(target):
            found = [match for match in self.functions(module) if target.matches(module.name, match.qualname)]
            yield from found
            if on == "call" and not found:
                yield from self._attributes(module, target)

    def _attributes(self, module: Module, target: Target) -> Iterator[Match]:
        """What a call pointcut may wrap besides functions. The source cannot tell whether it is callable."""
        spelled = ".".join(target.qualname)
        found = self.outline(module)
        line = found.values.get(spelled)
        # A member of something that is imported or compiled cannot be looked up.
        hidden = module.compiled or found.star_imports or (target.qualname[0] in found.values.keys() - found.bases)
        if line or hidden:
            yield Match(module.name, spelled, module.file, line or 0)

    def _overrides(self, target: Target) -> Iterator[Match]:
        named = self.named_by(target)
        tops = filter(None, (self.modules.get(module.name.partition(".")[0]) for module in named))
        nearby = (module for top in tops for module in self.modules.tree(top))
        for module in dict.fromkeys([*named, *nearby, *self.modules.own()]) if named else ():
            for match in self.functions(module):
                owner, _, method = match.qualname.rpartition(".")
                lineage = self.lineage((module.name, owner))
                if target.matches_method(method) and any(target.matches_class(*name) for name in lineage):
                    yield match

    def lineage(self, name: Name) -> Iterator[Name]:
        """A class and its ancestors, as far as the source tells."""
        queue = [name]
        for module, qualname in queue:
            bases = self.outline(self.modules.get(module)).bases.get(qualname)
            if bases is not None:
                yield module, qualname
                scope = qualname.rpartition(".")[0]
                for base in bases:
                    found = self.resolve(module, f"{scope}.{base}") if scope else None
                    if (found := found or self.resolve(module, base)) and found not in queue:
                        queue.append(found)

    def resolve(self, module_name: str, dotted: str, hops: int = _MAX_HOPS) -> Name | None:
        """Where the class or function that a module knows by this name is defined."""
        module = self.modules.get(module_name)
        if module is None or not dotted or not hops:
            return None
        found = self.outline(module)
        if dotted in found.bases or any(function.qualname == dotted for function in found.functions):
            return module_name, dotted
        first, dot, rest = dotted.partition(".")
        if first in found.imports:
            meanings = [found.imports[first] + dot + rest]
        else:
            meanings = [star.removesuffix("*") + dotted for star in found.star_imports]
        for meaning in meanings:
            try:
                parts = resolve_name(meaning, module.package).split(".")
            except ImportError:
                continue
            for split in reversed(range(1, len(parts))):
                if name := self.resolve(".".join(parts[:split]), ".".join(parts[split:]), hops - 1):
                    return name
        return None
