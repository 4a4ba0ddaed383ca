"""Chooses how an answer is drawn, and prepares it for the templates."""

from dataclasses import dataclass
from typing import Any

from footfall_analyzer.dashboard.addresses import Address
from footfall_analyzer.dashboard.drawing.grids import Grid, grid_of
from footfall_analyzer.dashboard.drawing.plots import plot_of
from footfall_analyzer.dashboard.drawing.steps import with_gaps
from footfall_analyzer.dashboard.drawing.tables import Table, axes, table_of
from footfall_analyzer.questions import Answer

CHARTS = {
    "figures": "Figures",
    "line": "Line",
    "bars": "Bars",
    "columns": "Columns",
    "heatmap": "Heat map",
    "table": "Table",
}


@dataclass(frozen=True, slots=True)
class Drawing:
    answer: Answer
    chart: str
    charts: list[str]
    """All that suit the answer."""
    table: Table
    plot: dict[str, Any] | None
    grid: Grid | None

    @property
    def named_charts(self) -> list[tuple[str, str]]:
        return [(chart, CHARTS[chart]) for chart in self.charts]


def draw(answer: Answer, view: Address, preferred: str = "") -> Drawing:
    """`view` may name a chart, an order, a number of rows and so on. A chart that does not suit is passed over."""
    charts = charts_for(answer)
    chart = next(each for each in (view.get("chart"), preferred, charts[0]) if each in charts)
    return Drawing(
        answer,
        chart,
        charts,
        table_of(answer, view, bars=chart == "bars"),
        plot_of(answer, chart) if chart in {"line", "columns"} else None,
        grid_of(answer, view) if chart == "heatmap" else None,
    )


def charts_for(answer: Answer) -> list[str]:
    """The best comes first."""
    layout, names = answer.layout, axes(answer)
    if not answer.rows or not layout.measures or answer.kinds[answer.columns.index(layout.measures[0])] != "number":
        return ["table"]
    if not names or (layout.shape == "value" and not layout.split and len(answer.rows) == 1):
        return ["figures", "table"] if len(answer.rows) == 1 else ["table"]
    heatmap = ["heatmap"] if len(names) == 2 and not answer.compared_with else []
    if layout.shape == "series" and layout.keys:
        charts = ["columns", "line"] if len(names) == 1 and _is_patchy(answer) else ["line", "columns"]
        return [*charts, *heatmap, "table"]
    if heatmap and (layout.split or _is_dense(answer, names)):
        return ["heatmap", "bars", "columns", "table"]
    charts = ["bars", "columns", *heatmap]
    return ["table", *charts] if layout.shape == "table" else [*charts, "table"]


def _is_patchy(answer: Answer) -> bool:
    """Whether a line would be in pieces, or a mere point."""
    at, measure = (answer.columns.index(name) for name in (answer.layout.keys[0], answer.layout.measures[0]))
    times = sorted((row[at] for row in answer.rows if row[measure] is not None), key=str)
    return len(times) < 3 or (answer.kinds[at] in {"date", "time"} and with_gaps(times).count(None) > 1)


def _is_dense(answer: Answer, names: list[str]) -> bool:
    """Whether more than half the cells of a heat map would be filled."""
    down, across = ({row[answer.columns.index(name)] for row in answer.rows} for name in names)
    return 2 * len(answer.rows) > len(down) * len(across)
