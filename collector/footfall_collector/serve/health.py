"""Whether this collector can store anything, for load balancers."""

import time

from starlette.responses import PlainTextResponse, Response

from footfall_analyzer.store import Store
from footfall_collector.serve.refusals import Refusal

_STALE_SECONDS = 15


class Health:
    """A job asks the store, so the page, which anybody may open, costs nothing and never hangs."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._good_until = time.monotonic() + _STALE_SECONDS

    def check(self) -> None:
        try:
            self._store.query("SELECT count() FROM losses")  # On a cluster this asks every shard.
        except Exception:
            self._good_until = 0
            raise
        self._good_until = time.monotonic() + _STALE_SECONDS

    async def page(self, *_: object) -> Response:
        if time.monotonic() > self._good_until:
            raise Refusal(503, "the store does not answer")
        return PlainTextResponse("ok\n")
