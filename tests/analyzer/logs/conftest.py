import pytest

from footfall_analyzer.store import Store
from tests.analyzer.logs.folder import Logs


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    """A process can run one embedded engine at a time, so a module uses either this or `store`."""
    with Store(tmp_path_factory.mktemp("home")) as store:
        yield store


@pytest.fixture
def logs(shared_store, tmp_path, monkeypatch):
    monkeypatch.delenv("FOOTFALL_CUSTOMER", raising=False)
    return Logs(shared_store, tmp_path)
