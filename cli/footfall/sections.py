"""Every table of footfall.toml."""

from typing import Any

from footfall_analyzer.config import PRIVACY, Section
from footfall_analyzer.intervals import INTERVALS

SECTIONS: list[Section[Any]] = [INTERVALS, PRIVACY]
