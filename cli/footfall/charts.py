"""Bars and sparklines, in block characters."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from itertools import pairwise
from statistics import fmean

_EIGHTHS = " ▏▎▍▌▋▊▉"
_LEVELS = "▁▂▃▄▅▆▇█"


def bar(share: float, cells: int) -> str:
    """Anything above zero is visible."""
    whole, part = divmod(math.ceil(max(share, 0) * cells * 8), 8)
    return ("█" * whole + _EIGHTHS[part]).rstrip()


def spread[T](times: Sequence[T], cells: int) -> dict[T, int]:
    """The cell of each time: one for each step between the nearest two, if that fits, so that gaps show."""
    positions = {time: _position(time, index) for index, time in enumerate(dict.fromkeys(times))}
    ordered = sorted(set(positions.values()))
    shortest = min((later - earlier for earlier, later in pairwise(ordered)), default=1)
    places = {ordered[0]: 0}
    for earlier, later in pairwise(ordered):  # Step by step, since months and local days differ in length.
        places[later] = places[earlier] + round((later - earlier) / shortest)
    scale = min(1, cells / (places[ordered[-1]] + 1))
    return {time: int(places[position] * scale) for time, position in positions.items()}


def sparkline(points: Sequence[tuple[int, float]], cells: int) -> str:
    """Figures by cell, on a scale from zero. A cell without one stays empty, since no data is not zero."""
    gathered = defaultdict(list)
    for cell, figure in points:
        gathered[cell].append(figure)
    means = {cell: fmean(figures) for cell, figures in gathered.items()}
    low, high = min(0, *means.values()), max(means.values())
    levels = {cell: _LEVELS[round((mean - low) / (high - low or 1) * 7)] for cell, mean in means.items()}
    return "".join(levels.get(cell, " ") for cell in range(cells))


def _position(time: object, index: int) -> float:
    match time:
        case datetime():
            return time.timestamp()
        case date():
            return time.toordinal()
        case int() | float():
            return time
    return index
