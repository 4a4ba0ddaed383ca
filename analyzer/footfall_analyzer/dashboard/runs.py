"""The pages of saved runs."""

from starlette.responses import Response

from footfall_agent.errors import UsageError
from footfall_analyzer import saved
from footfall_analyzer.dashboard.addresses import Address, path_of
from footfall_analyzer.dashboard.drawing import draw
from footfall_analyzer.dashboard.visits import Visit, download, redirect
from footfall_analyzer.formats import as_csv
from footfall_analyzer.questions import Answer

LISTED = 200


def history(visit: Visit) -> Response:
    question = visit.here.get("question")
    return visit.show("pages/runs", runs=saved.list_runs(visit.workspace.store, question, limit=LISTED), most=LISTED)


def save_run(visit: Visit) -> Response:
    made, _ = saved.save(visit.workspace, visit.here.request(visit.question.name))
    return redirect(Address(path_of("/runs", made.id)).changed(chart=visit.here.get("chart") or None))


def run(visit: Visit) -> Response:
    opened, answer = saved.open_run(visit.workspace.store, visit.names["run"])
    return _shown(visit, [opened], answer)


def comparison(visit: Visit) -> Response:
    store, ids = visit.workspace.store, visit.here.all("run")
    if len(ids) != 2:
        raise UsageError("choose two runs to compare")
    runs = [saved.open_run(store, each)[0] for each in ids]
    return _shown(visit, runs, saved.compare_runs(store, ids[0], ids[1], visit.here.get("measure")))


def _shown(visit: Visit, runs: list[saved.Run], answer: Answer | None) -> Response:
    if answer and visit.here.get("format") == "csv":
        return download(as_csv(answer.result), f"{answer.request.question}.csv", "text/csv")
    return visit.show("pages/run", runs=runs, drawing=answer and draw(answer, visit.here))
