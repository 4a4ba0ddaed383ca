"""That a feature was watched, so that "never used" differs from "never measured"."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from footfall_analyzer.events.erasures import horizons
from footfall_analyzer.store import Store


class Measurement(NamedTuple):
    """From the agent, an empty customer means all. Writing one again with a later `until` extends it."""

    source: str
    service: str
    customer: str
    feature: str
    origin: str
    since: datetime
    until: datetime


def write_measurements(store: Store, measurements: Sequence[Measurement]) -> None:
    """Without the time whose events were erased, in which every feature would seem unused."""
    if measurements:
        horizon = horizons(store)
        rows = [
            each._replace(since=erased) if each.since < erased else each
            for each in measurements
            if each.until >= (erased := horizon(each.customer))
        ]
        store.insert("measurements", Measurement._fields, rows)
