"""Carries who is acting into other threads, which Python starts with an empty context."""

from _functools import partial  # type: ignore[import-not-found]
from _weakref import ref

from footfall_agent.recorder import Call, Probe, Recorder
from footfall_agent.scopes import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType


def handover_probes(recorder: Recorder) -> dict[tuple[str, str], Probe]:
    """Probes for the standard library's functions, by module and qualified name."""
    variable, root = recorder.place, recorder.root
    handed: dict[int, tuple[Place, object]] = {}

    def hand(work: object, place: Place) -> None:
        handed[id(work)] = (place, ref(work, partial(handed.pop, id(work))))

    def on_submit(frame: FrameType) -> None:
        if (place := variable.get()) is not recorder.nowhere:
            hand(frame.f_locals["self"], (*place[:3], {}))

    def on_job(frame: FrameType) -> None:
        place, _ = handed.pop(id(frame.f_locals["self"]), (recorder.nowhere, None))
        recorder.running[frame] = (_record_nothing, variable.get(), place)
        variable.set(place)

    def on_start(frame: FrameType) -> None:
        if (scope := variable.get()[2]) is not root and (loan := scope.lend()):
            hand(frame.f_locals["self"], (0, 0, loan, {}))

    def on_thread(frame: FrameType) -> None:
        thread = frame.f_locals["self"]
        if (found := handed.pop(id(thread), None)) and (context := thread._context) is not None:  # noqa: SIM102
            if variable not in context:
                context.run(variable.set, found[0])

    return {
        ("concurrent.futures.thread", "_WorkItem.__init__"): on_submit,
        ("concurrent.futures.thread", "_WorkItem.run"): on_job,
        ("threading", "Thread.start"): on_start,
        ("threading", "Thread._bootstrap_inner"): on_thread,
    }


def _record_nothing(call: Call, result: object, error: bytes) -> None:
    pass
