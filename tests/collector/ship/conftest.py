import pytest

from tests.collector.ship.certificates import Certificates
from tests.collector.ship.hosts import machine


@pytest.fixture
def host(tmp_path_factory):
    return machine(tmp_path_factory.mktemp("host"))


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))
