import json

import jsonschema
import pytest
from openapi_spec_validator import validate

from tests.analyzer.dashboard.shop import RARE


@pytest.fixture(scope="module")
def description(client):
    return client.get("/api/openapi.json").json()


def test_the_description_is_valid_and_has_each_question(client, description):
    validate(description)
    names = [question["name"] for question in client.get("/api/questions").json()["questions"]]
    assert "funnel" in names
    assert {f"/api/answers/{name}" for name in names} <= description["paths"].keys()


@pytest.mark.parametrize(
    "path", ["answers/adoption", "answers/active", "questions", "customers", "groups", "health", "runs"]
)
def test_replies_follow_the_description(client, description, path):
    client.post("/questions/totals/runs")
    reply = description["paths"][f"/api/{path}"]["get"]["responses"]["200"]["content"]["application/json"]
    body = client.get(f"/api/{path}").json()
    assert body
    jsonschema.validate(body, reply["schema"] | {"components": description["components"]})


def test_an_answer_is_what_the_command_prints(client, shop_project):
    reply = client.get("/api/answers/breakdown?p.event=search&p.attribute=query&customer=acme&customer=birch&by=region")
    options = ["-p", "event=search", "-p", "attribute=query", "--customer", "acme", "--customer", "birch"]
    assert reply.json() == shop_project.ask("breakdown", *options, "--by", "region")
    assert RARE not in json.dumps(reply.json())


def test_choices_follow_the_other_parameters(client):
    assert client.get("/api/questions/breakdown/choices/attribute?p.event=search").json() == ["hits", "query"]


def test_a_saved_run_can_be_fetched(client):
    client.post("/questions/feature/runs?p.event=export")
    (run,) = client.get("/api/runs?question=feature").json()
    assert client.get(f"/api/runs/{run['id']}").json()["rows"][0]["users"] == 2


def test_sql_gives_rows(client):
    assert client.post("/api/sql", json={"query": "SELECT uniq(customer) AS n FROM events"}).json() == {
        "rows": [{"n": 2}]
    }


@pytest.mark.parametrize(
    ("path", "body", "status", "problem"),
    [
        ("answers/adoptoin", None, 400, "did you mean 'adoption'"),
        ("answers/adoption?sinse=7d", None, 400, "did you mean 'since'"),
        ("answers/adoption?since=soon", None, 400, "not a date"),
        ("answers/adoption?compare=previous", None, 400, "no previous period"),
        ("answers/adoption?format=xml", None, 400, "no format"),
        ("answers/breakdown?p.event=search", None, 400, "attribute"),
        ("questions/breakdown/choices/atribute", None, 400, "did you mean 'attribute'"),
        ("runs/0", None, 400, "no run"),
        ("nothing", None, 404, "nothing at this address"),
        ("sql", b"SELECT 1", 400, '"query"'),
        ("sql", b'{"query": "TRUNCATE event_rows"}', 400, "can only read"),
        ("sql", b'{"query": "SELECT file(\'footfall.toml\')"}', 400, "no access to files"),
    ],
)
def test_a_wrong_request_is_told_why(client, path, body, status, problem):
    reply = client.request("POST" if body else "GET", f"/api/{path}", content=body)
    assert reply.status_code == status
    assert problem in reply.json()["error"]


def test_a_body_over_the_limit_is_refused(client):
    assert client.post("/api/sql", content=b" " * (2 << 20)).status_code == 413
