"""Why a delivery failed, and how long to wait before the next."""

import random
import re
import time

from footfall_agent.errors import FootfallError
from footfall_collector.endpoints import Endpoint

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 30.0
LONGEST_RETRY_AFTER = 300.0


class DeliveryError(FootfallError):
    """Nothing was acknowledged."""


class Unreachable(DeliveryError):
    """The other side is away or busy. The same call may succeed later."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = min(retry_after, LONGEST_RETRY_AFTER)


class Refused(DeliveryError):
    """The other side will not deal with us, until somebody changes a token, a certificate or an address."""

    exit_status = 2


class Rejected(DeliveryError):
    """The other side will not take this one delivery, and may take others."""


class OtherKey(Rejected):
    """The users in this delivery were hashed with another key than the other side's."""

    exit_status = 2


def connection_failure(endpoint: Endpoint, problem: object) -> DeliveryError:
    """Each library wraps OpenSSL's complaints in its own way, but all keep its words."""
    is_lasting = re.search("certificate|unknown ca|wrong version number", str(problem), re.IGNORECASE)
    return (Refused if is_lasting else Unreachable)(endpoint.explain(problem))


class Backoff:
    """The failures in a row of one task."""

    def __init__(self) -> None:
        self._failures = 0
        self._since = 0.0

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, error: Exception) -> float:
        """The seconds to wait. Chance keeps a fleet from coming back all at once."""
        if not self._failures:
            self._since = time.monotonic()
        seconds = min(FIRST_PAUSE * 2.0 ** min(self._failures, 16), LONGEST_PAUSE) * random.uniform(0.5, 1)
        self._failures += 1
        return max(seconds, error.retry_after if isinstance(error, Unreachable) else 0)

    def would_outlast(self, patience: float, seconds: float) -> bool:
        """Whether after such a wait the failures would have gone on for more than `patience` seconds."""
        return time.monotonic() + seconds > self._since + patience
