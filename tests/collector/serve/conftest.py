import pytest

from footfall_analyzer.store import Store
from tests.project import Project
from tests.serving import serving


@pytest.fixture(scope="module")
def module_project(request, tmp_path_factory):
    """One project for a whole file, with the file's CONFIG as its footfall.toml."""
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("footfall.toml", getattr(request.module, "CONFIG", ""))
    return project


@pytest.fixture(scope="module")
def server(module_project):
    with serving(module_project) as server:
        yield server


@pytest.fixture
def stored(server, module_project):
    """Columns of the shared server's events that meet a condition. Each test keeps to names of its own."""
    with Store(module_project.home) as store:
        yield (
            lambda columns, condition: store.query(f"SELECT {columns} FROM events WHERE {condition} ORDER BY ALL").rows
        )
