"""Limits the rate of requests from each address."""

import time
from collections import Counter


class RateLimit:
    """Counts within the current second only, so an address is held in memory for no longer than that."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._second = 0
        self._requests: Counter[str] = Counter()

    def allows(self, address: str) -> bool:
        if (second := int(time.monotonic())) != self._second:
            self._second = second
            self._requests.clear()
        self._requests[address] += 1
        return self._requests[address] <= self._per_second
