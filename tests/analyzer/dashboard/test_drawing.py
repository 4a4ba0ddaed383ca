import pytest

from footfall_analyzer.dashboard import wording
from footfall_analyzer.dashboard.addresses import Address
from footfall_analyzer.dashboard.drawing import draw
from footfall_analyzer.questions import Answer, Basis, Layout, Request

KINDS = {"day": "date", "users": "number", "step": "number", "median_ms": "number"}


def drawn(shape, columns, rows, view="", split="", since=None, until=None, step="day"):
    basis = Basis(since, until, "UTC", None, None, (), (), 1, 1, 1, "", ())
    layout = Layout(shape, split, tuple(name for name in columns[:-1] if name != split), columns[-1:])
    kinds = tuple(KINDS.get(name, "text") for name in columns)
    answer = Answer(Request("q", {"period": step}), "Title", columns, kinds, tuple(rows), layout, basis, "SELECT")
    return draw(answer, Address.parse("", view))


def days(*numbers):
    return [(f"2026-03-{number:02}", number) for number in numbers]


@pytest.mark.parametrize(
    ("shape", "columns", "rows", "split", "chart"),
    [
        ("value", ("users",), [(3,)], "", "figures"),
        ("value", ("customer", "users"), [("a", 3), ("b", 1)], "customer", "bars"),
        ("series", ("day", "users"), days(1, 2, 3), "", "line"),
        ("series", ("day", "users"), days(1, 2, 5, 9), "", "columns"),
        ("categories", ("step", "feature", "users"), [(1, "a", 3), (2, "b", 1)], "", "bars"),
        ("categories", ("customer", "feature", "users"), [("a", "x", 3), ("b", "x", 1)], "customer", "heatmap"),
        ("table", ("feature", "users"), [("a", 3)], "", "table"),
        ("series", ("day", "users"), [], "", "table"),
    ],
)
def test_the_chart_suits_the_shape_and_each_other_one_can_be_drawn(shape, columns, rows, split, chart):
    first = drawn(shape, columns, rows, split=split)
    assert first.chart == chart
    assert [drawn(shape, columns, rows, f"chart={each}", split).chart for each in first.charts] == first.charts


def test_a_lone_day_is_a_narrow_column_under_its_date():
    axis = drawn("series", ("day", "users"), days(5)).plot["xaxis"]
    assert (axis["labelalias"], axis["range"]) == ({"0": "5 Mar 2026"}, [-4, 4])


def test_a_day_without_data_breaks_the_line_and_is_not_zero():
    assert drawn("series", ("day", "users"), days(1, 2, 4, 5)).plot["traces"][0]["y"] == [1, 2, None, 4, 5]


@pytest.mark.parametrize(
    ("since", "until", "partial"),
    [
        ("03-02", "03-23", [False, False, False]),
        ("03-04", "03-23", [True, False, False]),
        ("03-02", "03-18", [False, False, True]),
    ],
)
def test_a_week_that_the_period_cuts_short_is_marked(since, until, partial):
    period = {"since": f"2026-{since}T00:00:00+00:00", "until": f"2026-{until}T00:00:00+00:00", "step": "week"}
    assert drawn("series", ("day", "users"), days(2, 9, 16), **period).plot["traces"][0]["meta"]["partial"] == partial


def test_a_large_answer_is_sorted_whole_and_says_what_the_chart_leaves_out():
    rows = [(f"f{number}", number or None) for number in range(250)]
    drawing = drawn("categories", ("feature", "users"), rows, "sort=-users&skip=200&chart=columns")
    assert [row.cells[1] for row in drawing.table.rows] == [*range(49, 0, -1), None]
    assert "first 30 of 250" in drawing.plot["caption"]


def test_durations_are_drawn_in_a_unit_that_people_use():
    plot = drawn("categories", ("feature", "median_ms"), [("a", 90_000), ("b", 300)], "chart=columns").plot
    assert (plot["traces"][0]["y"][0], plot["yaxis"]["ticksuffix"]) == (1.5, " min")
    assert plot["traces"][0]["hovertext"] == ["1.5 min", "300 ms"]


@pytest.mark.parametrize(
    ("value", "measure", "text"),
    [
        (1234567, "", "1,234,567"),
        (100.0, "percent", "100%"),
        (0.004, "", "0.004"),
        (0.0, "", "0"),
        (None, "", "\u2013"),
    ],
)
def test_figures_are_written_plainly(value, measure, text):
    assert wording.written(value, measure=measure) == text


def test_a_period_names_its_last_day():
    assert wording.period("2026-03-01", "2026-04-01") == "1 Mar 2026 to 31 Mar 2026"
