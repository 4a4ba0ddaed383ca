"""Why a delivery failed, and how long to wait before the next."""

import random
import re
import signal
import threading

from footfall_agent.errors import FootfallError
from footfall_collector.ship.endpoints import Endpoint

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


def pause(failures: int) -> float:
    """Seconds to wait after so many failures in a row. Chance keeps a fleet from coming back all at once."""
    return min(FIRST_PAUSE * 2.0 ** min(failures - 1, 16), LONGEST_PAUSE) * random.uniform(0.5, 1)


def stop_signal() -> threading.Event:
    """An event that SIGTERM or SIGINT sets, so that the work in hand can be finished. A second signal kills."""
    stop = threading.Event()

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # The interrupted code may hold the event's lock, so another thread has to take it.
        threading.Thread(target=stop.set).start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, handle)
    return stop
