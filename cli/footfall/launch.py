"""Replaces this process with a command that has the agent on. It imports little, as the host's start waits for it."""

import _signal  # type: ignore[import-not-found]
import os
import sys

import footfall_agent
from footfall_agent import home as homes
from footfall_agent.documents import MAX_BYTES, locate
from footfall_agent.errors import FootfallError, UsageError
from footfall_agent.pseudonyms import load_key
from footfall_agent.spool import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

STARTUP = os.path.join(footfall_agent.__path__[0], "startup")


class CannotRun(FootfallError):
    def __init__(self, command: str, error: OSError) -> None:
        super().__init__(f"{command}: {error.strerror}")
        self.exit_status = 127 if isinstance(error, FileNotFoundError) else 126  # As a shell does.


def settings(pointcuts: str | None) -> dict[str, str]:
    """The variables that tell an agent what to do."""
    libraries = [entry for entry in sys.path if os.path.isdir(os.path.join(entry, "wrapt"))]
    return {
        "FOOTFALL_HOME": homes.locate(),
        "FOOTFALL_POINTCUTS": os.path.abspath(locate(pointcuts)),
        "FOOTFALL_LIBRARIES": libraries[0] if libraries else "",
    }


def launch(command: list[str], pointcuts: str | None = None) -> NoReturn:
    if not command[0]:
        raise UsageError("the command is empty")
    inherited = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry != STARTUP]
    variables = {"FOOTFALL_AGENT": "1", "PYTHONPATH": os.pathsep.join([STARTUP, *inherited * any(inherited)])}
    try:
        variables |= settings(pointcuts)
        home = variables["FOOTFALL_HOME"]
        layout.create(home)
        key = load_key(home)
        if os.geteuid() == 0:  # A child under another account cannot read the key's file.
            variables["FOOTFALL_KEY"] = os.fsdecode(key)
        warning = _problems(variables["FOOTFALL_POINTCUTS"], home)
    except (OSError, FootfallError) as error:
        warning = f"{error}; the service starts all the same, and may not be measured in full"
    if warning and sys.stderr:
        try:  # noqa: SIM105  Importing contextlib would delay the start.
            print(f"footfall: {warning}", file=sys.stderr, flush=True)
        except OSError:  # The service's log may be on the very disk that is full.
            pass
    for ignored_by_python in (_signal.SIGPIPE, _signal.SIGXFSZ):
        _signal.signal(ignored_by_python, _signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, os.environ | variables)
    except OSError as error:
        raise CannotRun(command[0], error) from None


def _problems(pointcuts: str, home: str) -> str:
    """The home remembers the last file that was sound, so that a restart does not wait for it to be checked twice."""
    memo = os.path.join(home, "pointcuts.checked")
    if (content := _content(pointcuts)) and content == _content(memo):
        return ""

    from footfall_agent import config

    if problems := config.load(pointcuts, home).problems:
        return config.summary(problems)
    try:
        with open(os.open(memo, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(content)
    except OSError:  # Then it is checked again next time.
        pass
    return ""


def _content(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError:
        return b""
