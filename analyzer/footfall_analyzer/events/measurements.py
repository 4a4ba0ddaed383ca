"""That a feature was watched, so that "never used" differs from "never measured"."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from footfall_analyzer.store import Store


class Measurement(NamedTuple):
    """An empty customer means all. Writing one again with a later `until` extends it."""

    source: str
    service: str
    customer: str
    feature: str
    origin: str
    since: datetime
    until: datetime


def write_measurements(store: Store, measurements: Sequence[Measurement]) -> None:
    if measurements:
        store.insert("measurements", Measurement._fields, measurements)
