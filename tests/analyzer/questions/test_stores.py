import pytest

from footfall_analyzer.summaries import summarise
from tests.analyzer.questions.figures import CASES, ZONE
from tests.analyzer.questions.simulation import fill
from tests.analyzer.questions.test_catalogue import SCOPES, check


@pytest.mark.parametrize("any_store", ["cluster"], indirect=True)
def test_every_question_is_answered_alike_on_a_cluster(project, any_store):
    workspace = fill(project, any_store)
    assert summarise(any_store, ZONE.key, min_rows=0) == 4
    for case in CASES:
        check(workspace, case, SCOPES["by region, in a period"])
