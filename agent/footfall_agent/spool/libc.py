"""`write` and `lseek` that keep the interpreter's lock, and return -1 if they fail.

Those in `os` let go of it, and a thread then waits up to 5 ms to get it back from a busy one: for every span.
"""

import posix

from footfall_agent.faults import pass_on_hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _function(name: str, arguments: int) -> Callable[..., int]:
    try:
        import _ctypes  # The `ctypes` package takes several times as long to load.
    except ImportError:  # A Python that was built without libffi.
        return _ordinary(getattr(posix, name), arguments)

    class Function(_ctypes.CFuncPtr):
        _flags_ = _ctypes.FUNCFLAG_CDECL | _ctypes.FUNCFLAG_PYTHONAPI

    return Function(_ctypes.dlsym(_ctypes.dlopen(None), name))  # type: ignore[arg-type]


def _ordinary(function: Callable[..., int], arguments: int) -> Callable[..., int]:
    def call(*values: object) -> int:
        try:
            return function(*values[:arguments])
        except OSError as error:
            pass_on_hosts(error)
            return -1

    return call


write = _function("write", 2)
lseek = _function("lseek", 3)
