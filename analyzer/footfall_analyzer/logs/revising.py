"""Takes back what earlier readings stored and the coming ones will replace."""

from collections.abc import Sequence
from itertools import batched

from footfall_analyzer.events.writer import retract
from footfall_analyzer.logs.reading import Reading
from footfall_analyzer.logs.selection import EVERYTHING, Selection
from footfall_analyzer.logs.storing import measured_in, moment
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Parameters, Store

_FILES_PER_QUERY = 500  # Their paths are one parameter, of which a server takes at most 128 KiB.


def revise(store: Store, readings: Sequence[Reading], selection: Selection) -> None:
    """The readings' streams must be saved as unfinished, so that all of this is done again if the run is killed."""
    known = [reading for reading in readings if not reading.is_new]
    at_once = max(len(known), 1) if store.is_embedded else _FILES_PER_QUERY
    for some in batched(known, at_once, strict=False):
        _revise(store, some, selection)


def _revise(store: Store, known: Sequence[Reading], selection: Selection) -> None:
    unsure = [reading for reading in known if reading.restarts or reading.before.is_unfinished]
    if stale := unsure + [reading for reading in known if reading.before.provisional and reading not in unsure]:
        parameters = {
            **_scope(stale, selection),
            "lines": [reading.stream.checkpoint.line for reading in stale],
            "events": list(selection.events),
            "customers": list(selection.customers),
        }
        retract(store, sql_beside(__file__, "stale"), parameters)
    resumed = [reading for reading in known if reading.stream.checkpoint.line > 1]
    if moved := [each for each in resumed if each.before.path != each.stream.path or each.before.is_unfinished]:
        paths = [reading.stream.path for reading in moved]
        store.execute(sql_beside(__file__, "move"), {**_scope(moved, EVERYTHING), "paths": paths})
    if lossy := [reading.stream.id for reading in known if reading.before.has_losses or reading.before.is_unfinished]:
        store.execute(sql_beside(__file__, "unlose"), {"streams": lossy})
    # A rule that is gone must not look like a feature that nobody uses. A measurement can only grow, so it is deleted.
    origins = [measured_in(reading.stream.id) for reading in unsure if reading.stream.checkpoint.line == 1]
    if origins and selection == EVERYTHING:
        for shard in store.shards:
            shard.execute(sql_beside(__file__, "unmeasure"), {"origins": origins})


def _scope(readings: Sequence[Reading], selection: Selection) -> Parameters:
    """The streams, and the times between which their events lie, which spares the engine the other months."""
    since, until = selection.since, selection.until - 1
    spans = [each.before.span for each in readings if each.before.span and not each.before.is_unfinished]
    if len(spans) == len(readings):
        since, until = max(since, min(first for first, _ in spans)), min(until, max(last for _, last in spans))
    times = {name: f"{moment(time):%F %T.%f}" for name, time in [("since", since), ("until", until)]}
    return {"streams": [reading.stream.id for reading in readings], **times}
