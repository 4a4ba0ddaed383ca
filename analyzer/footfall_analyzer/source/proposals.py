"""Proposes pointcuts for a package's entry points: its views, routes, commands and tasks."""

from collections import Counter
from dataclasses import dataclass

from footfall_agent.errors import UsageError, suggestion
from footfall_agent.keys import KEYS
from footfall_analyzer.source.index import Index
from footfall_analyzer.source.modules import Module
from footfall_analyzer.source.outline import Function

_VERBS = {"get", "post", "put", "patch", "delete"}
_HANDLERS = _VERBS | {"list", "create", "retrieve", "update", "partial_update", "destroy", "form_valid"}
_DECORATORS = {
    "routes": _VERBS | {"route", "api_route", "websocket"},
    "views": {"api_view", "action", "view_config"},
    "commands": {"command"},
    "tasks": {"task", "shared_task", "periodic_task", "actor", "job"},
}
_NOT_THE_PRODUCT = {"test", "tests", "conftest", "migrations"}
_SAYS_NOTHING = {"views", "routes", "management", "commands", "Command", "handle", "tasks"}


@dataclass(frozen=True, slots=True)
class Proposal:
    kind: str
    name: str
    target: str


@dataclass(frozen=True, slots=True)
class Proposals:
    presets: list[str]
    pointcuts: list[Proposal]


def propose(package: str, index: Index) -> Proposals:
    top = index.modules.get(package)
    if top is None:
        hint = suggestion(package, [module.name for module in index.modules.own() if "." not in module.name])
        raise UsageError(f"no package {package!r} was found here, on --path or in --python{hint}")
    modules = [module for module in index.modules.tree(top) if not _is_test(module.name.removeprefix(package))]
    imported = {name.partition(".")[0] for module in modules for name in index.outline(module).imports.values()}
    found = {
        f"{module.name}:{function.qualname.replace('.<locals>', '')}": (kind, _short_name(package, module, function))
        for module in modules
        for function in index.outline(module).functions
        if (kind := _kind(function, module, index))
    }
    taken = Counter(name for _, name in found.values())
    return Proposals(
        [preset for preset in KEYS["agent"]["presets"].choices if preset in imported],
        [
            Proposal(kind, name if name and taken[name] == 1 else target, target)
            for target, (kind, name) in found.items()
        ],
    )


def _is_test(module: str) -> bool:
    return any(part in _NOT_THE_PRODUCT or part.startswith("test_") for part in module.split("."))


def _kind(function: Function, module: Module, index: Index) -> str | None:
    owner, _, name = function.qualname.rpartition(".")
    decorators = {decorator.rpartition(".")[2] for decorator in function.decorators}
    for kind, marks in _DECORATORS.items():
        if decorators & marks:
            return kind
    if (owner, name) == ("Command", "handle"):
        return "commands"
    if not owner and function.parameters[:1] == ("request",) and "view" in module.name and not name.startswith("_"):
        return "views"
    if name in _HANDLERS:
        for ancestor, qualname in index.lineage((module.name, owner)):
            bases = index.outline(index.modules.get(ancestor)).bases[qualname]
            if any(base.endswith(("View", "ViewSet", "Resource", "RequestHandler")) for base in bases):
                return "views"
    return None


def _short_name(package: str, module: Module, function: Function) -> str:
    parts = [*module.name.removeprefix(package).split("."), *function.qualname.rpartition("<locals>")[2].split(".")]
    return ".".join(part for part in parts if part and part not in _SAYS_NOTHING)
