"""An answer as Plotly traces. The browser adds the colours of its theme."""

import html
from collections import defaultdict
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from footfall_analyzer.dashboard import wording
from footfall_analyzer.dashboard.drawing.tables import Column, column_of, dimensions, figure
from footfall_analyzer.questions import Answer
from footfall_analyzer.questions.answer import Cell

MAX_TRACES = 8
MAX_CATEGORIES = 30
MAX_POINTS = 5_000

_FEW = 6  # Below this, the axis of a count would have halves.
_MARKED_POINTS = 16
_LONGEST_LABEL = 40

type Points = list[tuple[Cell, Cell]]


def plot_of(answer: Answer, chart: str) -> dict[str, Any]:
    is_series = answer.layout.shape == "series" and bool(answer.layout.keys)
    x = column_of(answer, answer.layout.keys[0] if is_series else dimensions(answer)[-1])
    y = column_of(answer, answer.layout.measures[0])
    is_time = is_series and x.kind in {"date", "time"}
    lines = _lines(answer, x)
    left_out = []
    if len(lines) > MAX_TRACES:
        left_out.append(f"the largest {MAX_TRACES} of {len(lines):,} series")
        lines = dict(sorted(lines.items(), key=lambda line: -sum(figure(v) for _, v in line[1]))[:MAX_TRACES])
    places = list(dict.fromkeys(at for points in lines.values() for at, _ in points))
    kept = sorted(places, key=str)[-MAX_POINTS:] if is_time else places[: MAX_POINTS if is_series else MAX_CATEGORIES]
    if len(kept) < len(places):
        left_out.append(f"the {'last' if is_time else 'first'} {len(kept):,} of {len(places):,} values")
    order = {at: index for index, at in enumerate(kept)}
    most = max(figure(value) for points in lines.values() for _, value in points)
    size, unit = wording.duration_unit(most) if y.measure.endswith("_ms") else (1, "")
    traces = []
    for (name, is_other_side), all_points in lines.items():
        points = sorted((point for point in all_points if point[0] in order), key=lambda point: order[point[0]])
        points = _with_gaps(points, kept) if is_time and chart == "line" else points
        traces.append(
            {
                "type": "scatter" if chart == "line" else "bar",
                "name": _plain(name),
                "x": [at if is_time else order[at] for at, _ in points],
                "y": [None if value is None else figure(value) / size for _, value in points],
                "hovertext": [_plain(y.text(value)) for _, value in points],
                "meta": {"faint": is_other_side, "marked": len(points) <= _MARKED_POINTS or _has_islands(points)},
            }
        )
    labels = {} if is_time else {str(index): _plain(x.text(at)) for at, index in order.items()}
    return {
        "traces": traces,
        "xaxis": {"type": "date"}
        if is_time
        else {"type": "category", "categoryarray": [*labels], "labelalias": labels},
        "yaxis": {"ticksuffix": f" {unit}" if unit else "%" if y.measure.endswith("percent") else ""}
        | ({"dtick": 1} if isinstance(most, int) and 0 <= most < _FEW else {}),
        "title": html.escape(answer.title, quote=False),
        "subtitle": _plain(f"{wording.label(y.measure)} · {wording.covered(answer.basis)}", 200),
        "left_out": " and ".join(left_out),
    }


def _lines(answer: Answer, x: Column) -> dict[tuple[str, bool], Points]:
    """The points by the name of their line, and by whether it is the second side of a comparison."""
    others = [column_of(answer, name) for name in dimensions(answer) if name != x.name]
    measures = [column_of(answer, name) for name in answer.layout.measures]
    lines = defaultdict(list)
    for row in answer.rows:
        record = dict(zip(answer.columns, row, strict=True))
        names = [column.text(record[column.name]) for column in others]
        for index, measure in enumerate(measures):
            name = " · ".join([*names, measure.heading] if len(measures) > 1 or not names else names)
            lines[name, index > 0 and not others].append((record[x.name], record[measure.name]))
    return lines


def _with_gaps(points: Points, times: list[Cell]) -> Points:
    """A time without a row breaks the line, since no data is not zero. Months differ in length, hence the margin."""
    seconds = {at: datetime.fromisoformat(at).replace(tzinfo=UTC).timestamp() for at in times if isinstance(at, str)}
    step = min((later - earlier for earlier, later in pairwise(seconds.values()) if later > earlier), default=0)
    points = [point for point in points if point[0] in seconds]
    broken = points[:1]
    for (earlier, _), (later, value) in pairwise(points):
        if seconds[later] - seconds[earlier] > 1.5 * step:
            broken.append((None, None))
        broken.append((later, value))
    return broken


def _has_islands(points: Points) -> bool:
    """A point between two gaps has no line, so only a marker shows it."""
    drawn = "".join(" " if value is None else "x" for _, value in points)
    return "x" in drawn.split()


def _plain(text: str, longest: int = _LONGEST_LABEL) -> str:
    """Plotly reads tags and entities in every label."""
    return html.escape(text if len(text) <= longest else f"{text[: longest - 1]}…", quote=False)
