import pytest
from hypothesis import HealthCheck, settings

from tests.project import Project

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
