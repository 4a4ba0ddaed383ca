"""Attaches the agent to running processes, and detaches it, through sys.remote_exec."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import footfall_agent
from footfall.launch import settings
from footfall_agent import config
from footfall_agent.errors import FootfallError, UsageError
from footfall_agent.pseudonyms import load_key
from footfall_agent.spool import layout

WAIT_SECONDS = 3.0

_BOOT = os.path.join(footfall_agent.__path__[0], "boot.py")
_FAILED = "failed: "
_PENDING = "is waiting for something; the change applies as soon as its main thread next runs Python code"

# What the host runs. It prints nothing and raises nothing, and it clears up itself in case nobody is waiting any more.
_SCRIPT = """
import os
try:
    try:
        boot = {{"__name__": "footfall_boot", "__file__": {boot!r}}}
        with open({boot!r}, "rb") as source:
            exec(source.read(), boot)
        outcome = boot["serve"]({request!r})
    except Exception as error:
        outcome = {failed!r} + (str(error) or type(error).__name__)
    os.unlink({script!r})
    try:
        with open({reply!r}, "r+b") as reply:
            reply.write(outcome.encode(errors="replace") + b"\\n")
    except FileNotFoundError:
        os.rmdir(os.path.dirname({script!r}))
except OSError:
    pass
"""


class NotPython(FootfallError):
    """The process is no interpreter that this one can reach."""


@dataclass(frozen=True, slots=True)
class Outcome:
    pid: int
    text: str

    @property
    def failed(self) -> bool:
        return self.text.startswith(_FAILED)

    def __str__(self) -> str:
        return f"process {self.pid} {self.text}"


def attach(pid: int, pointcuts: str | None = None, workers: bool = False) -> list[Outcome]:
    request = settings(pointcuts)
    if problems := config.load(request["FOOTFALL_POINTCUTS"]).problems:
        raise UsageError("\n".join(map(str, problems)))
    layout.create(request["FOOTFALL_HOME"])
    request["FOOTFALL_LOADED_KEY"] = load_key(request["FOOTFALL_HOME"]).hex()
    request |= {name: os.environ[name] for name in ("FOOTFALL_CUSTOMER", "FOOTFALL_SPOOL") if name in os.environ}
    return _ask_all(pid, workers, request)


def detach(pid: int, workers: bool = False) -> list[Outcome]:
    return _ask_all(pid, workers, None)


def report(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        if not outcome.failed:
            print(outcome)
    if failures := [str(outcome) for outcome in outcomes if outcome.failed]:
        raise FootfallError("\n".join(failures))


def _ask_all(pid: int, workers: bool, request: dict[str, str] | None) -> list[Outcome]:
    """The parent is asked first, so that a worker it forks meanwhile is either listed or inherits the change."""
    outcomes = _collect({pid: _ask(pid, request)})
    asked = {}
    for worker in _descendants(pid) if workers else ():
        try:
            asked[worker] = _ask(worker, request)
        except NotPython:
            continue
        except FootfallError as error:
            outcomes.append(Outcome(worker, f"{_FAILED}{error}"))
    return outcomes + _collect(asked)


def _ask(pid: int, request: dict[str, str] | None) -> Path:
    """Returns the file in which the answer will appear. The script holds the key, so only its reader can reach it."""
    folder = Path(tempfile.mkdtemp(prefix="footfall-"))
    script, reply = folder / "script.py", folder / "reply"
    try:
        source = _SCRIPT.format(boot=_BOOT, request=request, failed=_FAILED, script=str(script), reply=str(reply))
        script.write_text(source, encoding="utf-8")
        reply.touch()
        os.kill(pid, 0)
        if owner := _owner_elsewhere(pid):
            for path in (script, reply, folder):
                os.chown(path, *owner)
        _check_sees(pid, script)
        sys.remote_exec(pid, str(script))
    except (OSError, RuntimeError, FootfallError) as error:
        shutil.rmtree(folder)
        raise _explained(pid, error) from None
    return reply


def _owner_elsewhere(pid: int) -> tuple[int, int] | None:
    """The account under which the process opens files, if that is not ours."""
    with suppress(FileNotFoundError):
        fields = dict(line.partition(":")[::2] for line in Path(f"/proc/{pid}/status").read_text("latin-1").split("\n"))
        user, group = (int(fields[name].split()[-1]) for name in ("Uid", "Gid"))
        return None if user == os.geteuid() else (user, group)
    return None


def _check_sees(pid: int, script: Path) -> None:
    """A process that cannot open the script would print a traceback."""
    if sys.platform == "linux":
        try:
            os.stat(f"/proc/{pid}/root{script}")
        except FileNotFoundError:
            raise FootfallError(
                f"process {pid} cannot see {script.parent.parent}. Run this inside its container,"
                " or set TMPDIR to a folder that both can see"
            ) from None


def _explained(pid: int, error: Exception) -> FootfallError:
    causes: list[BaseException] = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    if isinstance(error, FootfallError):
        return error
    if any(isinstance(cause, ProcessLookupError) for cause in causes):
        return NotPython(f"there is no process {pid}")
    if any(isinstance(cause, PermissionError) for cause in causes):
        return FootfallError(
            f"the system does not permit this account to trace process {pid}. Run this as root or with the"
            " CAP_SYS_PTRACE capability (in Docker: --cap-add SYS_PTRACE). The process's own account needs neither"
            " where kernel.yama.ptrace_scope is 0"
        )
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    return NotPython(f"process {pid} must be Python {version} with remote debugging on: {error}")


def _collect(replies: dict[int, Path]) -> list[Outcome]:
    deadline = time.monotonic() + WAIT_SECONDS
    outcomes = []
    for pid, reply in replies.items():
        while not (text := reply.read_text("utf-8")).endswith("\n") and time.monotonic() < deadline:
            time.sleep(0.01)
        reply.unlink()
        with suppress(OSError):  # A script that has yet to run stays, and removes the folder when it does.
            reply.parent.rmdir()
        outcomes.append(Outcome(pid, text.strip() or _PENDING))
    return outcomes


def _descendants(pid: int) -> Iterator[int]:
    if sys.platform != "linux":
        raise UsageError("--workers needs Linux; name each worker's process instead")
    parents = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = status.read_bytes().rpartition(b")")[2].split()[:2]
            if state != b"Z":
                parents[int(status.parent.name)] = int(parent)
    parents.pop(os.getpid(), None)
    generation = {pid}
    while generation := {child for child, parent in parents.items() if parent in generation}:
        yield from sorted(generation)
