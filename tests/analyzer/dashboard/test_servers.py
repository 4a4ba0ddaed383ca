from starlette.testclient import TestClient

from footfall_analyzer.config import read_config
from footfall_analyzer.dashboard import create_app
from footfall_analyzer.workspace import workspace_on
from tests.analyzer.dashboard import shop


def test_a_built_question_is_answered_and_pinned_on_each_engine(any_store, project):
    shop.fill(any_store)
    client = TestClient(create_app(workspace_on(any_store, read_config(project.write("footfall.toml", shop.CONFIG)))))
    choices = {"event": "search", "filter1": "hits", "value1": "0", "split": "attribute:query"}
    client.post("/builder", data=choices | {"title": "In vain", "pin": "yes"})
    rows = client.get("/api/answers/in-vain").json()["rows"]
    assert [(row["value"], row["users"]) for row in rows] == [("parking", 3), ("(other)", 1)]
    assert "Unpin: In vain" in client.get("/").text
