"""Loads the agent into a host, out of its sight. Every version of Python 3 must be able to run this file.

It is reached from footfall.pth, from startup/sitecustomize.py or from `footfall attach`, so it imports nothing of ours
until it has said where from.
"""

# ruff: noqa: UP037

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OLDEST = (3, 14)

_PACKAGE = os.path.dirname(os.path.abspath(__file__))


def start() -> None:
    """Start by the environment, once, as the interpreter starts. Never raises or prints."""
    try:
        settings = {name: value for name, value in os.environ.items() if name.startswith("FOOTFALL_")}
        for name, default in (("FOOTFALL_HOME", ".footfall"), ("FOOTFALL_POINTCUTS", "pointcuts.toml")):
            # The host's children may start in another folder.
            settings[name] = os.environ[name] = os.path.abspath(settings.get(name) or default)
        if sys.version_info < OLDEST:
            _leave_word(settings["FOOTFALL_HOME"])
        elif not running():
            load(settings, live=False)
    except Exception:
        pass
    finally:
        _forget(lambda name: name.partition(".")[0] == "footfall_agent")


def serve(request: "dict[str, str] | None") -> str:
    """Attach with these settings, or detach. Says what happened."""
    if request is not None:
        customer = os.environ.get("FOOTFALL_CUSTOMER")
        load(dict(request, FOOTFALL_CUSTOMER=customer) if customer else request, live=True)
        return "attached"
    os.environ.pop("FOOTFALL_AGENT", None)  # Or the children that it starts from now on would have an agent.
    return "detached" if running() and running().stop() else "had no agent"


def running() -> "Any":
    """This interpreter's control.Control, if it has ever had an agent."""
    return getattr(sys.monitoring, "_footfall", None)


def load(settings: "dict[str, str]", live: bool) -> None:
    """Apply the pointcuts that the settings name, in place of any earlier ones.

    At start-up the agent imports from the standard library alone, and then takes all that it imported out of
    sys.modules. So a host's own `token.py` or `wrapt.py` still wins, and what a host patches is not the agent's copy.
    In a live process other threads may be importing, so there only the agent's own modules go.
    """
    before, path, no_bytecode = set(sys.modules), sys.path[:], sys.dont_write_bytecode
    hosts_own = _forget(lambda name: name.partition(".")[0] == "footfall_agent")
    gc = __import__("gc")
    try:
        if not live:
            sys.dont_write_bytecode = False  # Compiling the agent at every start would double its share of the time.
            standard = os.path.dirname(os.__file__)
            sys.path[:] = [entry for entry in path if entry == standard or entry.endswith(("lib-dynload", ".zip"))]
        package = sys.modules["footfall_agent"] = type(sys)("footfall_agent")
        package.__path__ = [_PACKAGE]
        control = running() or __import__("footfall_agent.control").control.Control()
        vars(sys.monitoring)["_footfall"] = control
        libraries = [os.path.dirname(_PACKAGE), *filter(None, [settings.get("FOOTFALL_LIBRARIES")]), *path]
        agent = __import__("footfall_agent.agent").agent.Agent(settings, libraries)
    finally:
        _forget(lambda name: name.partition(".")[0] == "footfall_agent")
        if live:
            sys.modules.update(hosts_own)
        else:
            sys.path[:], sys.dont_write_bytecode = path, no_bytecode
            if "tomllib" in set(_forget(lambda name: name not in before and not name.startswith("encodings."))):
                gc.collect()  # Or the parser's copy of `collections` would show among the subclasses of Mapping.
    control.start(agent, live)


def _forget(is_meant: "Any") -> "dict[str, Any]":
    return {name: sys.modules.pop(name) for name in list(sys.modules) if is_meant(name)}


def _leave_word(home: str) -> None:
    """Tell `footfall status` why nothing is measured: one small file for each version."""
    version = "{}.{}".format(*sys.version_info)
    folder = os.path.join(home, "spool")
    os.makedirs(home, 0o711, exist_ok=True)
    os.makedirs(folder, 0o700, exist_ok=True)
    reason = "the agent stayed off: Python {} is older than {}.{}".format(version, *OLDEST)
    path = os.path.join(folder, "python-" + version + ".off")
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(reason)
