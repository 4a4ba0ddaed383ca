"""What was measured, and what was lost."""

from collections.abc import Sequence
from datetime import UTC, datetime

from footfall_agent.spool.chunks import Chunk, Process
from footfall_analyzer.events.losses import LossRow, write_losses
from footfall_analyzer.events.measurements import Measurement, write_measurements
from footfall_analyzer.store import Store


def store_measurements(store: Store, processes: Sequence[Process]) -> None:
    """A process's features count from its start, since a function cannot run before it is loaded."""
    until: dict[tuple[tuple[str, str, str, str], float], float] = {}
    for process in processes:
        for feature, customers in process.features.items():
            served = [customer for customer in customers if process.customer in ("", customer)]
            for customer in served if customers else [process.customer]:
                period = (process.service, customer, feature, process.host), process.since
                until[period] = max(process.until, until.get(period, 0))
    rows = [Measurement("agent", *names, _moment(since), _moment(end)) for (names, since), end in until.items()]
    write_measurements(store, rows)


def store_losses(store: Store, chunks: Sequence[Chunk]) -> None:
    rows = [
        LossRow(
            source="agent",
            service=chunk.process.service,
            customer=chunk.process.customer,
            kind=loss.kind,
            reason=loss.reason,
            origin=loss.feature or chunk.process.host,
            id=loss.id,
            time=_moment(loss.time),
            count=loss.count,
        )
        for chunk in chunks
        for loss in chunk.losses
    ]
    write_losses(store, rows)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
