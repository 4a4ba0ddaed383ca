import pytest

from footfall_analyzer.dashboard.sharing import Sharing
from footfall_analyzer.store import StoreError
from footfall_analyzer.store.readonly import read

CHANCE = "SELECT rand64()"


def test_a_result_is_shared_only_with_requests_that_were_already_waiting(store):
    sharing = Sharing()
    with sharing.view_of(store) as first, sharing.view_of(store) as second:
        result = read(first, CHANCE)
        with sharing.view_of(store) as late:
            assert read(late, CHANCE) != result
        assert read(second, CHANCE) == result


def test_a_failure_reaches_each_of_them(store):
    sharing = Sharing()
    with sharing.view_of(store) as first, sharing.view_of(store) as second:
        for each in (first, second):
            with pytest.raises(StoreError, match="nothing"):
                read(each, "SELECT nothing")
