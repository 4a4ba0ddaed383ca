import uuid

import pytest
from hypothesis import HealthCheck, settings

import footfall_analyzer  # noqa: F401  It loads sqlite3, which must come before pyarrow.
from tests.clickhouse import ClickHouse, cluster
from tests.project import Project, need

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def store(project):
    """The project's embedded store, open in this process. Commands can use it meanwhile."""
    from footfall_analyzer.store import Store

    with Store(project.home) as store:
        yield store


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    with ClickHouse(tmp_path_factory.mktemp("clickhouse")) as server:
        yield server.url("{database}")


@pytest.fixture(scope="session")
def cluster_url(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster")) as (first, second):
        yield first.url("{database}?cluster=fleet").replace("/{", f",127.0.0.1:{second.http}/{{")


@pytest.fixture(params=["embedded", "server", "cluster"])
def any_store(request, project):
    """Like `store`, on each kind of engine in turn. The project's commands use the same one."""
    from footfall_analyzer.store import Store

    url = None
    if request.param != "embedded":
        url = request.getfixturevalue(f"{request.param}_url").format(database=f"test_{uuid.uuid4().hex}")
        project.env["FOOTFALL_CLICKHOUSE_URL"] = url
    with Store(project.home, url) as store:
        yield store


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    program = need("chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser
