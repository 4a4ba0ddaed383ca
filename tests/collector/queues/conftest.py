import uuid

import pytest

from tests.collector.queues.brokers import Kafka, RabbitMQ
from tests.collector.ship.conftest import certificates, host  # noqa: F401
from tests.collector.ship.hosts import KEY


@pytest.fixture(scope="session")
def rabbitmq(tmp_path_factory, certificates):  # noqa: F811
    with RabbitMQ(tmp_path_factory.mktemp("rabbitmq"), certificates) as server:
        yield server


@pytest.fixture(scope="session")
def kafka(certificates):  # noqa: F811
    with Kafka(certificates) as cluster:
        yield cluster


@pytest.fixture(params=["rabbitmq", "kafka"])
def broker(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def queue():
    return uuid.uuid4().hex


@pytest.fixture
def project(project):
    project.env["FOOTFALL_KEY"] = KEY
    return project
