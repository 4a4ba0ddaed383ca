"""One set of pointcuts at work in this process: decides what each function gets, and notes what is measured."""

import gc
import os
import sys
from posix import getcwd, uname
from time import time
from types import FunctionType

from footfall_agent import config as configs
from footfall_agent.combining import in_turn, probe_for
from footfall_agent.config import Config, Entry, Pointcut
from footfall_agent.errors import FootfallError
from footfall_agent.faults import is_ours, pass_on_hosts
from footfall_agent.hooks import Hooks
from footfall_agent.index import Index
from footfall_agent.naming import MAIN, functions_in, is_named_function, module_names, parameters_of
from footfall_agent.probes import Probes, Site
from footfall_agent.pseudonyms import fingerprint, load_key
from footfall_agent.recorder import Probe, Recorder
from footfall_agent.spool.folder import Folder
from footfall_agent.spool.layout import encoded
from footfall_agent.threads import handover_probes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from types import CodeType, FrameType

    from footfall_agent.calls import Calls


class Agent:
    """Making one does all the importing, and changes nothing in the host. `settings` are the FOOTFALL_ variables."""

    def __init__(self, settings: Mapping[str, str], libraries: list[str]) -> None:
        home = settings["FOOTFALL_HOME"]
        key = _key(settings)
        config = configs.load(settings["FOOTFALL_POINTCUTS"], home)
        self.config = config = config.replace(customer=settings.get("FOOTFALL_CUSTOMER") or config.customer)
        self._complaints = ["pointcuts.toml has problems: run `footfall check`"] if config.problems else []
        self._folder = Folder(home, config.spool_bytes, may_map=settings.get("FOOTFALL_SPOOL") == "map")
        self._recorder = Recorder(config, key, self._folder, _process(config, key))
        self.out = self._recorder.out
        self._probes = Probes(self._recorder)
        self._hooks = Hooks(self._recorder, self._discover)
        self._own_probes = handover_probes(self._recorder) if config.contexts else {}
        self._path: list[str] = []

        entries: list[Entry] = [*config.contexts, *config.pointcuts]
        self._index = Index([entry for entry in entries if entry.on == "execution"])
        self._calls: Calls | None = None
        if wrapping := [entry for entry in entries if entry.on == "call"]:
            from footfall_agent import calls

            try:
                self._calls = calls.Calls(wrapping, libraries)
                self._own_probes |= self._calls.connect(self._probes, self._hooks, self._announce)
            except FootfallError as error:
                self._complaints.append(str(error))

    def reach_spool(self) -> None:
        """Raises OSError. Done early, since the host may be about to give up the right to."""
        self._folder.open().close()

    def start(self, live: bool) -> None:
        """With `live`, the host has been running for a while."""
        self._hooks.claim()
        for complaint in self._complaints:
            self.out.lose("rejected", complaint)
        if self._calls:
            for module in list(sys.modules.values()):
                self._calls.wrap(module)
        if live:
            self._note_path()
            functions = [found for found in gc.get_objects() if type(found) is FunctionType]
            self._announce(
                match
                for function in functions
                if self._index.may_match(names := _names(function.__globals__))
                for match in self._direct_matches(names, [function.__code__, *functions_in(function.__code__)])
            )
            sys.monitoring.restart_events()  # Earlier pointcuts turned off the events of all that they passed over.
        self._hooks.install()

    def note_exit(self) -> None:
        self._hooks.pauses.sweep()
        self.out.note_end()

    def stop(self) -> None:
        self._hooks.remove()
        if self._calls:
            self._calls.unwrap()
        self.out.close()

    def _discover(self, code: CodeType, frame: FrameType) -> Probe | None:
        names, qualname = _names(frame.f_globals), code.co_qualname
        if code.co_name == "<module>":
            self._on_module(code, names, frame.f_globals)
            return None
        own = self._own_probes.get((names[0], qualname))
        matches = self._index.matches(names, qualname)
        if not matches or not is_named_function(code) or is_ours(code.co_filename):
            return own
        self._announce(self._direct_matches(names, [code]))
        parameters = parameters_of(code)
        site = Site(
            module=names[0],
            qualname=qualname,
            origin=f"{names[0]}:{code.co_firstlineno}",
            parameters=parameters,
            variables=frozenset(parameters + code.co_freevars),
        )
        probe = probe_for(self._probes, matches, site)
        return in_turn(self._recorder, [("", None, own), ("", None, probe)]) if own else probe

    def _on_module(self, code: CodeType, names: tuple[str, ...], variables: Mapping[str, object]) -> None:
        is_main, may_match = variables.get("__name__") in MAIN, self._index.may_match(names)
        if is_main or may_match or self._path:
            self._note_path()
        if may_match:
            self._announce(self._direct_matches(names, functions_in(code)))
        if is_main and (calls := self._calls) and code.co_filename == variables.get("__file__"):
            # A script never finishes loading, so what it defines is wrapped as it goes.
            name = str(variables["__name__"])
            self._hooks.watch_lines(code, lambda: calls.wrap(sys.modules.get(name)))

    def _direct_matches(self, names: tuple[str, ...], codes: Iterable[CodeType]) -> list[tuple[Entry, str, str]]:
        return [
            (entry, names[0], code.co_qualname)
            for code in codes
            for entry, families in self._index.matches(names, code.co_qualname)
            if is_named_function(code) and not is_ours(code.co_filename)
            if not families or any(t.matches(name, code.co_qualname) for t in families for name in names)
        ]

    def _announce(self, matches: Iterable[tuple[Entry, str, str]]) -> None:
        """A feature counts as measured once its function is loaded, so a target with a typo never does."""
        self.out.note_features(
            [
                (entry.feature(module, qualname), entry.customers)
                for entry, module, qualname in matches
                if isinstance(entry, Pointcut) and _is_feature(entry)
            ]
        )

    def _note_path(self) -> None:
        if sys.path != self._path:
            self._path = list(sys.path)
            try:
                folder = getcwd()
            except OSError as error:
                pass_on_hosts(error)
                folder = ""
            self.out.note(cwd=_plain(folder), path=[_plain(entry) for entry in self._path if type(entry) is str])


def _names(variables: Mapping[str, object]) -> tuple[str, ...]:
    name = dict.get(variables, "__name__")  # type: ignore[call-overload]
    return module_names(name, variables) if type(name) is str else ("",)


def _is_feature(pointcut: Pointcut) -> bool:
    """Whether its spans have a name that is known beforehand, so that it can turn out to be unused."""
    return not pointcut.rename and not pointcut.into


def _key(settings: Mapping[str, str]) -> bytes | None:
    """Without the key, calls are still counted, as nobody's."""
    if given := settings.get("FOOTFALL_LOADED_KEY"):
        return bytes.fromhex(given)
    try:
        return load_key(settings["FOOTFALL_HOME"])
    except OSError, ValueError, FootfallError:
        return None


def _process(config: Config, key: bytes | None) -> dict[str, object]:
    """The fields of chunks.Process that are known at the start."""
    return {
        "service": _plain(config.service or os.path.basename(os.path.dirname(config.path))),
        "customer": "" if any(context.customer for context in config.contexts) else _plain(config.customer),
        "host": _plain(uname().nodename),
        "fingerprint": fingerprint(key) if key else "",
        "since": time(),
        "pointcuts": [
            {
                "name": pointcut.name,
                "targets": [target.text for target in pointcut.targets],
                "excludes": [target.text for target in pointcut.excludes],
                "customers": pointcut.customers,
                "on": pointcut.on,
            }
            for pointcut in config.pointcuts
            if _is_feature(pointcut)
        ],
    }


def _plain(text: str) -> str:
    """Names from the operating system can hold surrogates, which the store cannot."""
    return encoded(text).decode()
