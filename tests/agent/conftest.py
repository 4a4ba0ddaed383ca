import pytest

from tests.agent.hosting import Host


@pytest.fixture
def host(project):
    return Host(project)
