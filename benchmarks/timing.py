"""Times work that can be repeated."""

import time
from collections.abc import Callable


def best_of[T](runs: int, work: Callable[[], T]) -> tuple[float, T]:
    """The seconds of the quickest run, and the outcome of the last."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - started)
    return min(times), outcome
