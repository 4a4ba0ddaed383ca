"""Chooses how an answer is drawn, and prepares it for the templates."""

from dataclasses import dataclass
from typing import Any

from footfall_analyzer.dashboard.addresses import Address
from footfall_analyzer.dashboard.drawing.grids import Grid, grid_of
from footfall_analyzer.dashboard.drawing.plots import plot_of
from footfall_analyzer.dashboard.drawing.tables import Table, dimensions, table_of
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
    layout, count = answer.layout, len(dimensions(answer))
    if not answer.rows or not layout.measures or answer.kinds[answer.columns.index(layout.measures[0])] != "number":
        return ["table"]
    if not count or (layout.shape == "value" and not layout.split and len(answer.rows) == 1):
        return ["figures", "table"] if len(answer.rows) == 1 else ["table"]
    heatmap = ["heatmap"] if count == 2 and not answer.compared_with else []
    if layout.shape == "series" and layout.keys:
        return ["line", "columns", *heatmap, "table"]
    charts = [*heatmap, "bars", "columns"]
    return ["table", *charts] if layout.shape == "table" else [*charts, "table"]
