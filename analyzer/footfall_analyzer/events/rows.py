"""Events that were put together in Python."""

from collections.abc import Collection, Sequence

import msgspec

from footfall_analyzer.events.writer import Batch, write
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store


class Event(msgspec.Struct, array_like=True, gc=False):
    """A row of `event_rows` before the privacy step. `user` is a raw name, and `time` is in microseconds since 1970."""

    name: str
    time: int
    id: int
    source: str
    service: str = ""
    customer: str = ""
    user: str = ""
    person: int = 0
    duration_ms: float | None = None
    error: str = ""
    attributes: dict[str, str] = {}
    weight: float = 1.0
    origin: str = ""
    stream: int = 0
    position: int = 0
    trace_id: int = 0
    span_id: int = 0
    parent_id: int = 0


def write_events(store: Store, events: Sequence[Event], safe: Collection[str] = ()) -> None:
    if events:
        data = msgspec.json.Encoder().encode_lines(events)
        write(store, Batch(sql_beside(__file__, "rows"), Event.__struct_fields__, data=data), safe)
