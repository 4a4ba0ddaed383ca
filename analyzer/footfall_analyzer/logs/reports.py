"""What a run tells of each file."""

from dataclasses import dataclass

from footfall_analyzer.logs.config import Log, formats
from footfall_analyzer.logs.pieces import Reason
from footfall_analyzer.logs.tally import Tally


@dataclass(frozen=True, slots=True)
class FileReport:
    path: str
    log: str
    customer: str = ""
    tally: Tally | None = None
    """What this run read of it, if anything."""
    copy_of: str = ""
    problem: str = ""
    """Why it could not be read, or not all of it."""


def likely_cause(log: Log, tally: Tally) -> str:
    """For a file that has text and no usable record."""
    if Reason.ENCODING in tally.losses:
        return f"it is not text in {log.codec}, or not in the log's format; if it is a log, set its `encoding`"
    if tally.records or Reason.TIMESTAMP in tally.losses:
        return f"no timestamp in it is in the format {' or '.join(map(repr, log.stamps.formats))}; check `timestamp`"
    expected = f"the format {log.format}" if log.format in formats() and not log.pattern else "the pattern"
    return f"no line matches {expected} of the log {log.name!r}; `footfall discover` can propose one"
