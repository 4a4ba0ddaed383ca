"""What did not become an event, or became one without all its attributes."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct, structs

from footfall_analyzer.events.erasures import horizons
from footfall_analyzer.store import Store


class LossRow(Struct, frozen=True, kw_only=True):
    """A row of `losses`. Writing one again, with the same `id`, replaces its count."""

    source: str
    service: str = ""
    customer: str
    kind: str = "rejected"
    reason: str
    origin: str
    id: int
    time: datetime
    count: int


def write_losses(store: Store, losses: Sequence[LossRow]) -> None:
    if losses:
        horizon = horizons(store)
        rows = [structs.astuple(loss) for loss in losses if loss.time >= horizon(loss.customer)]
        store.insert("losses", LossRow.__struct_fields__, rows)
