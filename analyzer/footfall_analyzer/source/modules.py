"""Finds modules on a search path as the import system would, but runs none of them."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

_NOT_CODE = ("__pycache__", "node_modules", "site-packages")


@dataclass(frozen=True, slots=True)
class Module:
    name: str
    file: Path | None = None
    folders: tuple[Path, ...] = ()
    """Where its submodules are, if it is a package."""
    compiled: bool = False

    @property
    def package(self) -> str:
        return self.name if self.folders else self.name.rpartition(".")[0]


class Modules:
    def __init__(self, search_path: Sequence[str | Path]) -> None:
        self.root = Module("", folders=tuple(dict.fromkeys(Path(entry).absolute() for entry in search_path)))
        self._children: dict[str, dict[str, Module]] = {}

    def get(self, name: str) -> Module | None:
        parent_name, _, last = name.rpartition(".")
        parent = self.get(parent_name) if parent_name else self.root
        return self.children(parent).get(last) if parent else None

    def candidates(self, pattern: Sequence[str], parent: Module | None = None) -> Iterator[Module]:
        """The modules that the parts of a target may name. From a `**` on, that is all."""
        parent = parent or self.root
        if not pattern:
            yield parent
        elif pattern[0] == "**":
            yield from self.tree(parent)
        else:
            for name, child in self.children(parent).items():
                if fnmatchcase(name, pattern[0]):
                    yield from self.candidates(pattern[1:], child)

    def tree(self, top: Module) -> Iterator[Module]:
        yield top
        for child in self.children(top).values():
            if not any(map(_leads_back, child.folders)):
                yield from self.tree(child)

    def own(self) -> Iterator[Module]:
        """The modules that are neither installed nor part of Python: the application's own."""
        for top in self.children(self.root).values():
            place = top.file or next(iter(top.folders), None)
            installed = place is None or not {"site-packages", "dist-packages"}.isdisjoint(place.parts)
            if place and not installed and not _is_standard(place):
                yield from self.tree(top)

    def children(self, parent: Module) -> dict[str, Module]:
        if parent.name not in self._children:
            found = {} if parent.name else {name: Module(name, compiled=True) for name in sys.builtin_module_names}
            for folder in parent.folders:
                for name, module in _modules_in(folder, f"{parent.name}." if parent.name else ""):
                    earlier = found.get(name)
                    if earlier is None or (_is_namespace(earlier) and not _is_namespace(module)):
                        found[name] = module
                    elif _is_namespace(earlier):
                        found[name] = Module(module.name, folders=earlier.folders + module.folders)
            self._children[parent.name] = found
        return self._children[parent.name]


def _is_namespace(module: Module) -> bool:
    return module.file is None and not module.compiled


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve())


def _is_standard(place: Path) -> bool:
    return any(folder.name.startswith("python3") and (folder / "os.py").exists() for folder in place.parents)


def _modules_in(folder: Path, prefix: str) -> Iterator[tuple[str, Module]]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for entry in names:
        name, _, suffix = entry.partition(".")
        path = folder / entry
        if name == "__init__" or not f"_{name.replace('-', '_')}".isidentifier() or not name:
            continue
        if suffix == "py":
            yield name, Module(prefix + name, path)
        elif entry.endswith((".so", ".pyd")) and f"{name}.py" not in names:
            yield name, Module(prefix + name, compiled=True)
        elif not suffix and name not in _NOT_CODE and os.path.isdir(path) and not os.path.exists(path / "pyvenv.cfg"):
            init = path / "__init__.py"
            yield name, Module(prefix + name, init if os.path.exists(init) else None, (path,))
