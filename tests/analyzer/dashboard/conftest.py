import pytest
from starlette.testclient import TestClient

from footfall_analyzer.config import read_config
from footfall_analyzer.dashboard import create_app
from footfall_analyzer.store import Store
from footfall_analyzer.workspace import workspace_on
from tests.analyzer.dashboard import shop
from tests.project import Project


@pytest.fixture(scope="module")
def shop_project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shop"))
    project.write("footfall.toml", shop.CONFIG)
    with Store(project.home) as store:
        shop.fill(store)
    return project


@pytest.fixture(scope="module")
def workspace(shop_project):
    with Store(shop_project.home) as store:
        yield workspace_on(store, read_config(shop_project.root / "footfall.toml"))


@pytest.fixture(scope="module")
def client(workspace):
    return TestClient(create_app(workspace))


@pytest.fixture(scope="module")
def context(chromium):
    """One for all tests, since its cache spares them compiling Plotly."""
    with chromium.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        yield context


@pytest.fixture
def page(context):
    """A test fails if a script throws, the policy is broken, or a name gets to run."""
    faults = []
    with context.new_page() as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield page
        assert page.evaluate("window.pwned") is None
    assert not faults
