"""How the commands that run on are stopped."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_STOPPING = (signal.SIGINT, signal.SIGTERM)


def stop_signal() -> threading.Event:
    """An event that SIGTERM or SIGINT sets, so that the work in hand can be finished. A second signal kills."""
    stop = threading.Event()

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # The interrupted code may hold the event's lock, so another thread has to take it.
        threading.Thread(target=stop.set).start()

    for number in _STOPPING:
        signal.signal(number, handle)
    return stop


@contextmanager
def stopped_by(handle: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    """Both signals go to the handler for a while. Only the main thread gets signals."""
    numbers = _STOPPING if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
