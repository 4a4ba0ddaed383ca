import pytest
from playwright.sync_api import expect

from tests.analyzer.dashboard.shop import MARKUP, RARE


def test_a_report_opens_offline_with_its_charts(page, shop_project):
    questions = ["active period=week", "breakdown event=search attribute=query", "/questions/adoption?chart=columns"]
    shop_project.footfall("report", *questions, "--customer", "acme", "--title", MARKUP)
    path, requests = shop_project.root / "report.html", []
    page.context.set_offline(True)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    expect(page.locator(".plot .cartesianlayer")).to_have_count(2, timeout=30_000)
    assert requests == [path.as_uri()]
    assert page.get_by_role("heading", level=1).inner_text() == MARKUP
    assert page.locator("section").nth(1).locator("tbody tr").first.inner_text().split()[:4] == ["vpn", "1", "6", "23"]
    assert page.get_by_role("link").count() == 0
    assert not any(secret in page.locator("main").inner_html() for secret in (RARE, "birch"))


def test_by_default_it_is_the_overview_with_its_pins(client, shop_project):
    client.post("/questions/feature/pin?p.event=export", data={"pinned": "yes"})
    text = shop_project.footfall("report", "-o", "-", "--since", "27d", "--compare", "previous").stdout
    assert all(f"<h2>{title}</h2>" in text for title in ("What nobody uses", "Use of export"))
    assert "Users, previous period" in text


def test_a_page_without_a_chart_downloads_without_scripts(client):
    reply = client.get("/questions/unused/report")
    assert reply.headers["content-disposition"].endswith("unused.html")
    assert ">print</td>" in reply.text
    assert "<script" not in reply.text


@pytest.mark.parametrize(
    ("arguments", "status", "problem"),
    [
        (["unused", "adoptoin"], 2, "did you mean 'adoption'"),
        (["feature", "event=search"], 2, "as one argument"),
        (["feature event='a"], 2, "no closing quotation"),
        (["unused", "-o", "missing/report.html"], 1, "cannot write missing/report.html"),
    ],
)
def test_a_mistake_is_named_and_costs_no_earlier_report(shop_project, arguments, status, problem):
    earlier = shop_project.write("report.html", "earlier")
    assert problem in shop_project.footfall("report", *arguments, status=status).stderr
    assert earlier.read_text() == "earlier"
