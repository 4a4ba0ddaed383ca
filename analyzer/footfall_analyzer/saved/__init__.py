"""Saved answers. `scheduler` makes them, and pulls, when they are due."""

from footfall_analyzer.saved.comparing import compare_runs
from footfall_analyzer.saved.runs import Run, list_runs, open_run, save

__all__ = ["Run", "compare_runs", "list_runs", "open_run", "save"]
