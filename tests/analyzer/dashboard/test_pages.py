import re
from html import unescape

import pytest

from footfall_analyzer.dashboard.addresses import Address
from footfall_analyzer.questions import read_catalogue

GIVEN = {"event": "search", "events": "search,export", "attribute": "hits", "interval": "tab"}


def test_every_question_has_a_form_and_is_drawn(client, workspace):
    for name, question in read_catalogue(workspace.config).questions.items():
        needed = {key: each for key, each in question.parameters.items() if each.default is None}
        query = {f"p.{key}": GIVEN.get(each.type, "1") for key, each in needed.items()}
        assert ('data-panel="/panels/full' in client.get(f"/questions/{name}").text) == (not needed), name
        reply = client.get(f"/panels/full/{name}", params=query)
        assert reply.status_code == 200, reply.text
        assert "Denominator" in reply.text


@pytest.mark.parametrize("query", ["since=soon", "group=nowhere", "timezone=Mars", "compare=%00", "until=9999-12-31"])
def test_a_wrong_picker_fails_in_the_panels_and_can_be_changed(client, query):
    frame = client.get(f"/?{query}")
    assert frame.status_code == 200
    first = unescape(re.search(r'data-panel="(/panels/headline[^"]*)"', frame.text)[1])
    reply = client.get(first)
    assert reply.status_code == 400
    assert 'role="alert"' in reply.text


@pytest.mark.parametrize("query", ["rows=-1", "rows=%C2%B2", "skip=999999", "sort=x", "chart=pie", "show=folded"])
def test_a_wrong_view_is_passed_over(client, query):
    assert client.get(f"/panels/full/adoption?{query}").status_code == 200


@pytest.mark.parametrize("page", ["//other.test", "/\\other.test", "https://other.test", "", "/\t/other.test"])
def test_the_date_picker_leads_only_to_the_dashboard(client, page):
    assert client.get("/period", params={"page": page}, follow_redirects=False).status_code == 400


def test_a_link_only_fills_the_console(client):
    text = client.get("/sql", params={"query": "SELECT 40 + 2"}).text
    assert "SELECT 40 + 2" in text
    assert "<td" not in text


@pytest.mark.parametrize("path", ["/", "/panels/health", "/api/customers", "/missing"])
def test_every_reply_allows_only_the_dashboards_own_scripts(client, path):
    policy = client.get(path).headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


def test_a_faulty_question_is_listed_with_its_fault_and_its_pin_can_go(client, shop_project):
    path = shop_project.write("questions/ü 1?.sql", '/* title = "Mine" */ SELECT 1')
    address = "/questions/%C3%BC%201%3F"
    assert client.post(f"{address}/pin", data={"pinned": "yes"}).url.raw_path == address.encode()
    path.write_text("SELECT 1")
    assert "must start with a header" in client.get("/questions").text
    assert "Unpin" in client.get("/").text
    assert "Unpin" not in client.post(f"{address}/pin", data={"back": "overview"}).text


def test_an_edit_to_the_configuration_shows_without_a_restart(client, shop_project):
    path = shop_project.root / "footfall.toml"
    before = path.read_text()
    path.write_text(before.replace("region/south", "region/east"))
    assert "region/east" in client.get(str(Address("/customer").changed(name="birch"))).text
    path.write_text(before)
