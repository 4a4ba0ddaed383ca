"""What a product manager does, in Chromium, against `footfall serve`."""

import csv
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.analyzer.dashboard.shop import MARKUP, RARE
from tests.serving import serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(shop_project):
    with serving(shop_project) as server:
        yield server


@pytest.fixture
def visit(page, server):
    def visit(path, **query):
        page.goto(f"{server.url}{path}?{urlencode(query)}")
        settle(page)

    return visit


def settle(page):
    page.wait_for_load_state()
    page.wait_for_function("() => !document.querySelector('[aria-busy=true]')", polling=30)


def follow(page, target):
    with page.expect_navigation():
        target.click()
    settle(page)


def choose(page, label, value):
    page.get_by_role("combobox", name=label, exact=True).select_option(value)
    settle(page)


def pick(page, picker):
    page.locator("summary", has_text=picker).click()


def card(page, title):
    return page.locator("section.card", has=page.get_by_role("heading", name=title, exact=True))


def rows(within):
    """The cells of a table: numbers as the answer had them, and the rest as it reads."""
    return within.locator("tbody tr").evaluate_all(
        """rows => rows.map(row => [...row.cells].map(cell => {
            const data = cell.querySelector("data");
            return data ? (data.value ? Number(data.value) : null) : cell.textContent.trim();
        }))"""
    )


def asked(project, *arguments, columns=None):
    answer = project.ask(*arguments)
    return [[row[name] for name in columns or row if name != "folded"] for row in answer["rows"]]


def test_the_overview_has_the_numbers_of_the_command_line(page, visit, shop_project):
    visit("/")
    assert page.locator(".figures div").first.inner_text().split("\n") == ["Active users", "7", "\u221222.2% against 9"]
    adoption = asked(shop_project, "adoption", "--since", "27d", columns=["feature", "users", "customers", "calls"])
    assert rows(card(page, "Most used")) == adoption
    assert [row[:3] for row in adoption] == [["search", 7, 2], [MARKUP, 3, 1], ["export", 2, 1]]
    assert rows(card(page, "Least used")) == adoption[::-1]
    assert [row[0] for row in rows(card(page, "Never used"))] == ["print"]
    assert rows(card(page, "Fading customers")) == [["birch", "fading", 1, -75]]
    drawn = page.locator(".plot").evaluate("plot => plot.data[0].y.filter(y => y !== null)")
    assert [[users] for users in drawn] == asked(shop_project, "active", "--since", "27d", columns=["users"])


def test_from_is_it_used_at_all_to_a_chart_for_a_colleague(page, visit):
    visit("/features")
    page.get_by_label("Find a feature").fill("PRI")
    follow(page, page.get_by_role("button", name="Find"))
    follow(page, page.get_by_role("link", name="print"))
    expect(page.locator(".verdict")).to_contain_text("Never used in this period, although it was measured")
    visit("/feature", name="fax")
    expect(page.locator(".verdict")).to_contain_text("Not measured")
    assert set(page.locator(".figures dd:not(.change)").all_inner_texts()) == {"\N{EN DASH}"}

    visit("/feature", name="search")
    assert rows(card(page, "By query")) == [["vpn", 7, 19], ["parking", 3, 3], ["(other)", 1, 2]]
    follow(page, page.get_by_role("link", name="Explore: activity"))
    follow(page, page.get_by_role("link", name="Columns"))
    pick(page, "Share or save")
    with page.expect_download() as picture:
        page.get_by_role("button", name="as an image").click()
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")
    pick(page, "Share or save")
    page.get_by_role("button", name="Copy the link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    with page.context.new_page() as colleague:
        colleague.goto(page.evaluate("navigator.clipboard.readText()"))
        settle(colleague)
        assert rows(colleague) == rows(page) != []
        assert colleague.locator(".plot").evaluate("plot => plot.data[0].type") == "bar"


def test_a_form_and_the_pickers_ask_what_the_options_do(page, visit, shop_project):
    visit("/questions")
    follow(page, page.get_by_role("link", name="A feature by an attribute"))
    choose(page, "Feature", "search")
    assert page.get_by_role("combobox", name="Attribute").locator("option").all_inner_texts()[1:] == ["hits", "query"]
    choose(page, "Attribute", "query")
    pick(page, "Period:")
    today = datetime.now(UTC).date()
    page.get_by_label("First day").fill(str(today - timedelta(days=40)))
    page.get_by_label("Last day").fill(str(today - timedelta(days=2)))
    follow(page, page.get_by_role("button", name="Use these dates"))
    pick(page, "Customers:")
    page.get_by_label("region/north").check()
    follow(page, page.get_by_role("button", name="Apply"))
    options = ["breakdown", "-p", "event=search", "-p", "attribute=query", "--group", "north"]
    options += ["--since", "40d", "--until", "yesterday"]
    assert rows(page) == asked(shop_project, *options)
    assert rows(page)[0][:4] == ["vpn", 1, 6, 17]
    expect(page.locator(".basis")).to_contain_text("1 of 1 customer reported")
    assert RARE not in page.content()

    pick(page, "Comparison:")
    follow(page, page.get_by_role("link", name="birch"))
    assert rows(page) == asked(shop_project, *options, "--compare", "customer=birch")
    pick(page, "Share or save")
    with page.expect_download() as file:
        page.get_by_role("link", name="Download CSV").click()
    assert list(csv.reader(file.value.path().read_text().splitlines()))[1][:3] == ["vpn", "17", "8"]

    page.get_by_text("SQL", exact=True).last.click()
    follow(page, page.get_by_role("button", name="Run in the SQL console"))
    assert rows(page)[0][:3] == ["vpn", "17", "8"]


def test_the_steps_of_a_funnel_are_chosen_one_by_one(page, visit):
    visit("/questions/funnel")
    choose(page, "Steps 1", "search")
    choose(page, "Steps 2", MARKUP)
    assert [row[:3] for row in rows(page)] == [[1, "search", 7], [2, MARKUP, 3]]


def test_the_heat_map_leads_to_a_customer(page, visit):
    visit("/heat-map")
    assert rows(page) == [["search", 100, 100], [MARKUP, 50, ""], ["export", 33.3, ""]]
    follow(page, page.get_by_role("link", name="birch"))
    assert rows(card(page, "Features in use")) == [["search", 1, 100]]
    assert [row[0] for row in rows(card(page, "Never used"))] == ["export", "print"]


def test_a_question_is_built_saved_pinned_and_unpinned(page, visit, shop_project):
    visit("/builder")
    choose(page, "Feature", "search")
    choose(page, "Filter 1", "query")
    assert RARE not in page.get_by_label("Value of filter 1").inner_text()
    choose(page, "Filter 1", "hits")
    choose(page, "Value of filter 1", "0")
    choose(page, "Measure", "calls")
    choose(page, "Split by", "attribute:query")
    choose(page, "Chart", "columns")
    assert rows(page) == [["parking", 3], ["(other)", 2]]
    page.get_by_label("Title").fill("Searches in vain")
    page.get_by_label("Pin to the overview").check()
    follow(page, page.get_by_role("button", name="Save the question"))
    assert rows(page) == asked(shop_project, "searches-in-vain") == [["parking", 3], ["(other)", 2]]
    follow(page, page.get_by_role("link", name="Overview"))
    assert card(page, "Searches in vain").locator(".plot").evaluate("plot => plot.data[0].y") == [3, 2]
    follow(page, page.get_by_role("button", name="Unpin: Searches in vain"))
    expect(card(page, "Searches in vain")).to_have_count(0)


def test_earlier_runs_are_opened_and_compared(page, visit):
    for since in ("all", "27d"):
        visit("/questions/adoption", since=since)
        pick(page, "Share or save")
        follow(page, page.get_by_role("button", name="Save this run"))
    assert rows(page)[0][:3] == ["search", 2, 7]
    follow(page, page.get_by_role("link", name="Other runs"))
    for box in page.get_by_role("checkbox").all():
        box.check()
    follow(page, page.get_by_role("button", name="Compare"))
    assert rows(page)[0] == ["search", 7, 10, -3, -30]


def test_the_console_reads_and_does_nothing_else(page, visit):
    visit("/sql")
    for query, expected in [("DROP TABLE event_rows", "can only read"), ("SELECT max(name) FROM events", "search")]:
        page.get_by_label("Query").fill(query)
        with page.expect_navigation():
            page.keyboard.press("Control+Enter")
        expect(page.locator(".problem, td")).to_contain_text(expected)


def test_a_failing_and_a_slow_question_leave_the_rest_working(page, server, shop_project):
    shop_project.write("questions/broken.sql", '/* title = "Broken" */ SELECT nothing FROM events')
    shop_project.write("questions/slow.sql", '/* title = "Slow" */ SELECT 1 AS one')
    held, slow = [], re.compile("/panels/brief/slow")
    page.route(slow, lambda route: held.append(route))
    for name in ("slow", "broken"):
        server.http(f"/questions/{name}/pin", b"pinned=yes")
    page.goto(server.url)
    expect(card(page, "Broken").get_by_role("alert")).to_contain_text("nothing")
    expect(card(page, "Most used")).to_contain_text("search")
    expect(card(page, "Slow")).to_contain_text("Loading")
    page.route(slow, lambda route: route.continue_())
    held[0].continue_()
    expect(card(page, "Slow").locator("data")).to_have_text("1")
    for name in ("slow", "broken"):
        server.http(f"/questions/{name}/pin", b"")


def test_names_stay_text_in_pages_and_charts(page, visit):
    visit("/features")
    follow(page, page.get_by_role("link", name="onerror"))
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    assert rows(card(page, f"By {MARKUP}")) == [[MARKUP, 3, 9]]
    visit("/builder", split="feature", over="day")
    assert f"{MARKUP[:39]}…" in page.locator(".legendtext").all_text_contents()
    visit("/features", chart="columns")
    assert f"{MARKUP[:39]}…" in page.locator(".xtick").all_text_contents()
    expect(page.locator("main img, .plot a")).to_have_count(0)


def test_the_keyboard_reaches_a_picker_and_keeps_its_place_in_a_form(page, visit):
    visit("/questions/active")
    for key in ("Tab", "Enter", "Tab", "Enter", "Tab", "Tab"):
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("summary", has_text="Period:")).to_contain_text("Last 7 days")
    page.get_by_role("combobox", name="Count by").press("ArrowDown")
    expect(page.get_by_role("heading", level=1)).to_contain_text("by week")
    expect(page.get_by_role("combobox", name="Count by")).to_be_focused()


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_pages_fit_the_screen_and_pass_the_accessibility_rules(page, visit, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    for path in ("/", "/customers", "/heat-map", "/questions", "/questions/fading", "/builder", "/sql", "/health"):
        visit(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        results = Axe().run(page)
        assert not results.violations_count, f"{path}\n{results.generate_report()}"
    expect(card(page, "Dropped and rejected")).to_contain_text("no timestamp")


def test_an_empty_store_explains_the_next_step(page, project):
    with serving(project) as server:
        page.goto(server.url)
        expect(page.get_by_role("main")).to_contain_text("footfall run --")
        for path in ("/features", "/feature?name=x", "/customers", "/heat-map", "/builder", "/runs", "/health"):
            page.goto(server.url + path)
            settle(page)
            assert not page.locator(".problem").all_inner_texts(), path
