"""Start and end events, paired by the `[[interval]]` tables."""

from footfall_analyzer.intervals.declared import INTERVALS, read_intervals
from footfall_analyzer.intervals.views import define_intervals

__all__ = ["INTERVALS", "define_intervals", "read_intervals"]
