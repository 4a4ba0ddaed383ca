"""Counts what could not be read, for `footfall status` and the dashboard."""

import secrets
import threading
from collections import Counter
from datetime import UTC, datetime

from footfall_analyzer.events.losses import LossRow, write_losses
from footfall_analyzer.store import Store
from footfall_collector.serve.metrics import Metrics


class Rejections:
    """They are stored together now and then, so that a flood of bad requests is not a flood of writes."""

    def __init__(self, store: Store, metrics: Metrics) -> None:
        self._store = store
        self._metrics = metrics
        self._counting = threading.Lock()
        self._storing = threading.Lock()
        self._counts: Counter[tuple[str, str, str, int]] = Counter()
        self._unstored: list[LossRow] = []

    def add(self, source: str, customer: str, reason: str, count: int = 1, subject: int = 0) -> None:
        """A `subject` is counted once, however often it is rejected."""
        self._metrics.rejected.labels(source, reason).inc(count)
        with self._counting:
            self._counts[source, customer, reason, subject] += count

    def store(self) -> None:
        with self._storing:
            # After a failure the same rows are tried again, since they may have been stored all the same.
            if not self._unstored:
                with self._counting:
                    counts, self._counts = self._counts, Counter()
                report, now = secrets.randbits(64), datetime.now(UTC)
                self._unstored = [
                    LossRow(
                        source=source,
                        customer=customer,
                        reason=reason,
                        origin="serve",
                        id=subject or report,
                        time=now,
                        count=1 if subject else count,
                    )
                    for (source, customer, reason, subject), count in counts.items()
                ]
            write_losses(self._store, self._unstored)
            self._unstored = []
