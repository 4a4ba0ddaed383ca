"""`on = "call"`: wraps attributes with wrapt as their modules load. Imported only if an entry needs it.

Each wrapper calls through a code object of its own, which is observed like any matched function.
"""

import inspect
import os
import sys
from annotationlib import Format
from importlib.machinery import PathFinder
from types import FunctionType, ModuleType

from footfall_agent.attributes import name_of
from footfall_agent.combining import probe_for
from footfall_agent.config import Entry
from footfall_agent.errors import FootfallError
from footfall_agent.faults import pass_on_hosts
from footfall_agent.hooks import Hooks
from footfall_agent.naming import module_names
from footfall_agent.probes import Probes, Site
from footfall_agent.recorder import Call, Probe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from types import FrameType
    from typing import Any

_MAX_NESTING = 4
_ANYTHING = inspect.signature(lambda *args, **kwargs: None)


def _wrapper_class(libraries: list[str]) -> Any:
    """wrapt's core under a name of ours. The host may have another wrapt, and the whole package imports asyncio."""
    spec = PathFinder.find_spec("wrapt", libraries)
    if not spec or not spec.origin:
        raise FootfallError('on = "call" needs wrapt, which is not installed beside the agent')
    package = sys.modules["footfall_agent.wrapt"] = ModuleType("footfall_agent.wrapt")
    package.__path__ = [os.path.dirname(spec.origin)]
    # As it loads, the C extension asks for one module by its usual name.
    lent = {} if "wrapt" in sys.modules else {"wrapt": package, "wrapt.exceptions": _wrapt_module("exceptions")}
    sys.modules.update(lent)
    try:
        core = _wrapt_module("__wrapt__")
    finally:
        for name in lent:
            del sys.modules[name]

    class FunctionWrapper(core.FunctionWrapper):  # type: ignore[name-defined,misc]
        """Shown, pickled and copied as what it wraps would be."""

        def __repr__(self) -> str:
            return repr(self.__wrapped__)

        def __reduce_ex__(self, protocol: Any) -> Any:
            if isinstance(self.__wrapped__, FunctionType):
                return self.__wrapped__.__qualname__
            return self.__wrapped__.__reduce_ex__(protocol)

        def __copy__(self) -> object:
            return self

        def __deepcopy__(self, memo: object) -> object:
            return self

    return FunctionWrapper


def _wrapt_module(name: str) -> Any:
    return __import__(f"footfall_agent.wrapt.{name}", fromlist=["*"])


def _forward(wrapped: Callable[..., object], instance: object, args: Any, kwargs: Any) -> object:
    try:
        return wrapped(*args, **kwargs)
    except BaseException as error:
        # A bare `raise` adds no frame, so the traceback is the host's own.
        BaseException.with_traceback(error, error.__traceback__ and error.__traceback__.tb_next)
        raise


class Calls:
    def __init__(self, entries: list[Entry], libraries: list[str]) -> None:
        self._entries = entries
        self._wrapper = _wrapper_class(libraries)
        self._wrapped: dict[tuple[int, str], tuple[object, object]] = {}
        self._refused: set[str] = set()

    def connect(
        self, probes: Probes, hooks: Hooks, announce: Callable[[list[tuple[Entry, str, str]]], None]
    ) -> dict[tuple[str, str], Probe]:
        """Returns probes for the import system, by module and qualified name. No finder joins sys.meta_path."""
        self._probes, self._hooks, self._announce = probes, hooks, announce
        recorder = probes.recorder

        def enter(frame: FrameType) -> None:
            place = recorder.place.get()
            recorder.running[frame] = (leave, place, place)

        def leave(call: Call, module: object, error: bytes) -> None:
            if not error:
                self.wrap(module)

        importers = ("_frozen_importlib", "importlib._bootstrap")
        return {(module, function): enter for module in importers for function in ("_load_unlocked", "_exec")}

    def wrap(self, module: object) -> None:
        if not issubclass(type(module), ModuleType):
            return
        variables = object.__getattribute__(module, "__dict__")  # An ordinary look-up would load a lazy module.
        names = module_names(variables.get("__name__", ""), variables)
        entries = [e for e in self._entries if any(t.matches_module(name) for t in e.targets for name in names)]
        if not entries:
            return
        for owner, qualname, value in _members(module, variables, variables["__name__"], ""):
            matched = [entry for entry in entries if _means(entry, names, qualname, value, variables["__name__"])]
            if matched and type(value) is not self._wrapper:
                self._wrap_one(owner, value, matched, names[0], qualname)

    def unwrap(self) -> None:
        for (_, name), (owner, original) in self._wrapped.items():
            if type(vars(owner).get(name)) is self._wrapper:
                setattr(owner, name, original)

    def _wrap_one(self, owner: object, value: Any, entries: list[Entry], module: str, qualname: str) -> None:
        name, code = qualname.rpartition(".")[2], _forward.__code__.replace()
        try:
            if issubclass(type(value), type):  # A proxy would break `except`, subclassing and identity.
                raise TypeError
            needs_arguments = any(entry.expressions() or getattr(entry, "advice", "") for entry in entries)
            signature = _signature(value) if needs_arguments else _ANYTHING
            site = Site(
                module=module,
                qualname=qualname,
                origin=f"{module}:{qualname}",
                parameters=tuple(signature.parameters),
                variables=frozenset(signature.parameters),
                read=_binder(signature, takes_instance=isinstance(owner, type) and hasattr(type(value), "__get__")),
            )
            self._hooks.watch(code, probe_for(self._probes, [(entry, ()) for entry in entries], site))
            setattr(owner, name, self._wrapper(value, FunctionType(code, globals())))
        except (TypeError, AttributeError) as error:
            pass_on_hosts(error)
            if (feature := f"{module}:{qualname}") not in self._refused:
                self._refused.add(feature)
                self._probes.recorder.out.lose("dropped", f"this {name_of(type(value))} cannot be wrapped", feature)
        else:
            self._wrapped[id(owner), name] = (owner, value)
            self._announce([(entry, module, qualname) for entry in entries])


def _members(
    owner: object, variables: Mapping[str, Any], module: str, prefix: str
) -> Iterator[tuple[object, str, Any]]:
    for name, value in list(variables.items()):
        if callable(value) or type(value) is classmethod:
            yield owner, f"{prefix}{name}", value
        if issubclass(type(value), type) and prefix.count(".") < _MAX_NESTING:
            yield from _members(value, vars(value), module, f"{prefix}{name}.")


def _means(entry: Entry, names: tuple[str, ...], qualname: str, value: object, module: str) -> bool:
    """A wildcard passes over classes, special methods and whatever the module only imported."""
    targets = [target for target in entry.targets for name in names if target.matches(name, qualname)]
    if not targets or any(entry.leaves_out(name, qualname) for name in names):
        return False
    if any("*" not in "".join(target.qualname) for target in targets):
        return True
    if issubclass(type(value), type) or qualname.endswith("__"):
        return False
    try:
        return bool(object.__getattribute__(value, "__module__") == module)
    except AttributeError:
        return False


def _signature(value: Any) -> inspect.Signature:
    """Where Python knows none, the parameters are `args` and `kwargs`."""
    try:
        function = value.__func__ if type(value) in (classmethod, staticmethod) else value
        return inspect.signature(function, annotation_format=Format.STRING)
    except Exception as error:
        pass_on_hosts(error)
        return _ANYTHING


def _binder(signature: inspect.Signature, takes_instance: bool) -> Callable[[FrameType], Mapping[str, object]]:
    def read(frame: FrameType) -> Mapping[str, object]:
        call = frame.f_locals
        instance = (call["instance"],) if takes_instance and call["instance"] is not None else ()
        try:
            bound = signature.bind(*instance, *call["args"], **call["kwargs"])
        except TypeError as error:  # The call is about to fail in the same way.
            pass_on_hosts(error)
            return dict.fromkeys(signature.parameters)
        bound.apply_defaults()
        return bound.arguments

    return read
