"""Tells the agent's own faults, which never reach the host, from the host's exceptions, which always must.

Python runs a signal handler wherever the main thread happens to be, and that may be inside the agent.
"""

from types import FrameType, TracebackType

# What a capture or an advice may raise without the host hearing of it. KeyboardInterrupt and its kin are the host's.
FAILURES = (Exception, SystemExit)

GENERATED = "<footfall>"
_FOLDER = __file__.removesuffix("faults.py")


def is_ours(filename: str) -> bool:
    return filename == GENERATED or filename.startswith(_FOLDER)


def is_hosts(error: BaseException) -> bool:
    if not issubclass(type(error), FAILURES):
        return True
    entry = error.__traceback__
    while entry and entry.tb_next:
        if _handles_signal(entry.tb_next.tb_frame, entry.tb_frame):
            return True
        entry = entry.tb_next
    return False


def pass_on_hosts(error: BaseException) -> None:
    """The first thing that any `except` clause of the running agent does."""
    if is_hosts(error):
        raise error


def hide_our_frames(error: BaseException) -> None:
    """A bare `raise` after this adds no frame, so the traceback reads as if the agent were not there."""
    entry: TracebackType | None = error.__traceback__
    while entry and is_ours(entry.tb_frame.f_code.co_filename):
        entry = entry.tb_next
    BaseException.with_traceback(error, entry)


def _handles_signal(frame: FrameType, interrupted: FrameType) -> bool:
    """A handler is known by its argument: the frame that it interrupted."""
    return any(
        value is interrupted or (type(value) is tuple and len(value) > 1 and value[-1] is interrupted)
        for value in frame.f_locals.values()
    )
