import pytest

pytest.register_assert_rewrite("tests.agent.hosting")

from tests.agent.hosting import Host  # noqa: E402


@pytest.fixture
def host(project):
    return Host(project)
