"""An answer as Plotly traces. The browser adds the colours of its theme."""

import html
from collections import defaultdict
from typing import Any

from footfall_analyzer.dashboard import wording
from footfall_analyzer.dashboard.drawing.steps import partial_steps, step_of, with_gaps
from footfall_analyzer.dashboard.drawing.tables import Column, axes, column_of, figure
from footfall_analyzer.questions import Answer
from footfall_analyzer.questions.answer import Cell

MAX_TRACES = 8
MAX_CATEGORIES = 30
MAX_POINTS = 1_500

_FEW = 6  # Below this, the axis of a count would have halves.
_MARKED_POINTS = 16
_LONGEST_LABEL = 40

type Points = list[tuple[Cell, Cell]]


def plot_of(answer: Answer, chart: str) -> dict[str, Any]:
    is_series = answer.layout.shape == "series" and bool(answer.layout.keys)
    x = column_of(answer, answer.layout.keys[0] if is_series else axes(answer)[-1])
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
    # A date axis takes the width of a column from the next one, so a lone date is drawn as a name.
    on_dates = is_time and len(kept) > 1
    order = {at: index for index, at in enumerate(kept)}
    most = max(figure(value) for points in lines.values() for _, value in points)
    size, unit = wording.duration_unit(most) if y.measure.endswith("_ms") else (1, "")
    partial = [partial_steps(answer, side) if is_time else set() for side in (answer.basis, answer.compared_with)]
    traces = []
    for (name, is_other_side), all_points in lines.items():
        values = dict(all_points)
        points = [(at, values.get(at)) for at in (with_gaps(kept) if on_dates and chart == "line" else kept)]
        traces.append(
            {
                "type": "scatter" if chart == "line" else "bar",
                "name": _plain(name),
                "x": [at if on_dates else order[at] for at, _ in points],
                "y": [None if value is None else figure(value) / size for _, value in points],
                "hovertext": [_plain(y.text(value)) for _, value in points],
                "meta": {
                    "faint": is_other_side,
                    "marked": len(points) <= _MARKED_POINTS or _has_islands(points),
                    "partial": [at in partial[is_other_side] for at, _ in points],
                },
            }
        )
    labels = {} if on_dates else {str(index): _plain(x.text(at)) for at, index in order.items()}
    return {
        "traces": traces,
        "xaxis": _date_axis(kept, chart) if on_dates else _category_axis(labels),
        "yaxis": {"ticksuffix": f" {unit}" if unit else "%" if y.measure.endswith("percent") else ""}
        | ({"dtick": 1} if isinstance(most, int) and 0 <= most < _FEW else {}),
        "title": html.escape(answer.title, quote=False),
        "subtitle": _plain(f"{wording.label(y.measure)} · {wording.covered(answer.basis)}", 200),
        "caption": _caption(left_out, chart, step_of(answer) if (partial[0] | partial[1]) & order.keys() else ""),
    }


def _date_axis(times: list[Cell], chart: str) -> dict[str, Any]:
    return {"type": "date"} | ({"range": [times[0], times[-1]]} if chart == "line" else {})


def _category_axis(labels: dict[str, str]) -> dict[str, Any]:
    """A lone column is kept from filling the chart."""
    axis = {"type": "category", "categoryarray": [*labels], "labelalias": labels}
    return axis | ({"range": [-4, 4]} if len(labels) == 1 else {})


def _caption(left_out: list[str], chart: str, partial_step: str) -> str:
    mark = "An open dot" if chart == "line" else "A striped column"
    sentences = [
        f"The chart shows {' and '.join(left_out)}." if left_out else "",
        f"{mark} covers only part of its {partial_step}." if partial_step else "",
    ]
    return " ".join(filter(None, sentences))


def _lines(answer: Answer, x: Column) -> dict[tuple[str, bool], Points]:
    """The points by the name of their line, and by whether it is the second side of a comparison."""
    others = [column_of(answer, name) for name in axes(answer) if name != x.name]
    measures = [column_of(answer, name) for name in answer.layout.measures]
    lines = defaultdict(list)
    for row in answer.rows:
        record = dict(zip(answer.columns, row, strict=True))
        names = [column.text(record[column.name]) for column in others]
        for index, measure in enumerate(measures):
            name = " · ".join([*names, measure.heading] if len(measures) > 1 or not names else names)
            lines[name, index > 0 and not others].append((record[x.name], record[measure.name]))
    drawn = {name: points for name, points in lines.items() if any(value is not None for _, value in points)}
    return drawn or lines


def _has_islands(points: Points) -> bool:
    """A point between two gaps has no line, so only a marker shows it."""
    drawn = "".join(" " if value is None else "x" for _, value in points)
    return "x" in drawn.split()


def _plain(text: str, longest: int = _LONGEST_LABEL) -> str:
    """Plotly reads tags and entities in every label."""
    return html.escape(text if len(text) <= longest else f"{text[: longest - 1]}…", quote=False)
