import pytest

from tests.faults.disks import machine_with_disk


@pytest.fixture
def machine(tmp_path):
    with machine_with_disk(tmp_path) as machine:
        yield machine
