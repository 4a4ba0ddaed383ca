"""Log lines that arrive as the messages of a queue."""

import time
from collections.abc import Collection, Sequence
from hashlib import sha256

from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.content import is_wide
from footfall_analyzer.logs.listing import default_customer
from footfall_analyzer.logs.parsing import Parser
from footfall_analyzer.logs.pieces import Piece, Source, cleaned, unpadded
from footfall_analyzer.logs.storing import store_events, store_losses, store_measurements
from footfall_analyzer.logs.tally import Tally
from footfall_analyzer.store import Store

_HOUR = 3_600_000_000


def store_lines(
    store: Store,
    log: Log,
    customer: str,
    messages: Sequence[tuple[str | int, bytes]],
    safe: Collection[str] = (),
    origin: str = "queue",
) -> Tally:
    """Store the events in messages, each an id that is the same in every delivery and one or more whole records.

    Doing so again changes nothing.
    """
    if not messages:
        return Tally()
    customer = customer or default_customer(log)
    seen = [(1, int(time.time() // 86_400))]
    sources = [Source(_stream(log.name, customer, id), origin, customer, seen) for id, _ in messages]
    with Parser(store.local, log) as parser:
        lines = parser.new_batch()
        for source, (_, body) in zip(sources, messages, strict=True):
            raw = body.decode(log.codec, "replace").encode() if is_wide(log.codec) else body
            lines.add(Piece(source, 1, *cleaned(unpadded(raw), log.codec)))
        events, outcomes = parser.parse(lines)
    tallies = [outcome.tally for outcome in outcomes]
    total = sum(tallies, Tally())
    store_events(store, log, events, "queue", safe)
    store_losses(store, log, zip(sources, tallies, strict=True), "queue")
    if total.span:
        # Measurements that start alike are merged, so there is one for each hour and not one for each batch.
        hours = Tally(span=(total.span[0] // _HOUR * _HOUR, total.span[1]), customers=total.customers)
        store_measurements(store, log, [(Source(_stream(log.name, origin), origin, customer, seen), hours)], "queue")
    return total


def _stream(*parts: str | int) -> int:
    return int.from_bytes(sha256(repr(parts).encode()).digest()[:8])
