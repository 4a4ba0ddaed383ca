"""The callbacks that sys.monitoring calls. An exception from one would reach the host, so each guards all it does.

They are on the path of every span, which is why they repeat their guard and share no function.
"""

import sys
from _functools import partial  # type: ignore[import-not-found]
from _weakref import ref

from footfall_agent.attributes import name_of
from footfall_agent.errors import FootfallError
from footfall_agent.faults import hide_our_frames, is_hosts
from footfall_agent.naming import SUSPENDS
from footfall_agent.pauses import Pauses
from footfall_agent.recorder import NO_RESULT, Probe, Recorder
from footfall_agent.spool.layout import encoded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType

monitoring = sys.monitoring
EVENTS = monitoring.events

# Debuggers, coverage, profilers and optimisers have the other numbers.
_FREE_TOOLS = (4, 3)


class Hooks:
    """`discover` is asked once about each code object, as it first starts. Code without a probe costs no more."""

    def __init__(self, recorder: Recorder, discover: Callable[[CodeType, FrameType], Probe | None]) -> None:
        free = [tool for tool in _FREE_TOOLS if monitoring.get_tool(tool) in (None, "footfall")]
        if not free:
            raise FootfallError("other tools use all of sys.monitoring's free slots")
        self._tool = free[0]
        self._recorder = recorder
        self._discover = discover
        # By id, because hashing a code object is slow and equal ones may be in different modules.
        self._probes: dict[int, Probe] = {}
        self._watched: dict[int, ref[CodeType]] = {}
        self._names: set[str] = set()
        self.pauses = Pauses(recorder)

    def claim(self) -> None:
        """From now on code can be watched. Nothing is reported before `install`."""
        monitoring.use_tool_id(self._tool, "footfall")

    def install(self) -> None:
        for event, callback in self._callbacks().items():
            monitoring.register_callback(self._tool, event, callback)
        # Python 3.14 cannot turn on the last two for single functions.
        monitoring.set_events(self._tool, EVENTS.PY_START | EVENTS.PY_THROW | EVENTS.PY_UNWIND)

    def remove(self) -> None:
        for reference in list(self._watched.values()):
            if code := reference():
                monitoring.set_local_events(self._tool, code, 0)
        monitoring.free_tool_id(self._tool)
        self._recorder.running.clear()
        self.pauses.paused.clear()

    def watch(self, code: CodeType, probe: Probe) -> None:
        key = id(code)
        self._watched[key] = ref(code, partial(self._probes.pop, key))
        self._probes[key] = probe
        self._names.add(code.co_qualname)
        pauses = EVENTS.PY_YIELD | EVENTS.PY_RESUME if code.co_flags & SUSPENDS else 0
        monitoring.set_local_events(self._tool, code, EVENTS.PY_RETURN | pauses)
        if len(self._watched) > 2 * len(self._probes):  # Code that is compiled at run time comes and goes.
            self._watched = {key: reference for key, reference in self._watched.copy().items() if reference()}

    def watch_lines(self, code: CodeType, act: Callable[[], None]) -> None:
        """Act before each line's first run."""

        def on_line(code: CodeType, line: int) -> object:
            try:
                act()
            except BaseException as error:
                if self._escapes(error):
                    raise
            return monitoring.DISABLE

        self._watched[id(code)] = ref(code)
        monitoring.register_callback(self._tool, EVENTS.LINE, on_line)
        monitoring.set_local_events(self._tool, code, EVENTS.LINE)

    def _escapes(self, error: BaseException) -> bool:
        """Whether an exception is the host's own, and must go on. Otherwise it is counted."""
        if is_hosts(error):
            hide_our_frames(error)
            return True
        try:
            self._recorder.out.lose("dropped", f"the agent failed with {name_of(type(error))}")
        except Exception:  # There is nowhere left to say so.
            return False
        return False

    def _callbacks(self) -> dict[int, Callable[..., object]]:
        recorder, escapes = self._recorder, self._escapes
        running, out, move = recorder.running, recorder.out, recorder.place.set
        probe_of, get_frame, identify = self._probes.get, sys._getframe, id
        names = self._names

        def on_start(code: CodeType, offset: int) -> object:
            try:
                if (probe := probe_of(identify(code))) is None:
                    if (probe := self._discover(code, get_frame(1))) is None:
                        return monitoring.DISABLE
                    self.watch(code, probe)
                probe(get_frame(1))
            except RecursionError:
                out.too_deep += identify(code) in self._probes
            except BaseException as error:
                if escapes(error):
                    raise
            return None

        def on_return(code: CodeType, offset: int, result: object) -> None:
            frame = None
            try:
                if (frame := get_frame(1)) in running:
                    # The call stays listed until it is written. If a signal's exception comes first, on_unwind ends it.
                    call = running[frame]
                    move(call[1])
                    call[0](call, result, b"")
                    del running[frame]
                return
            except RecursionError:
                out.too_deep += 1
            except BaseException as error:
                if escapes(error):
                    raise
            running.pop(frame, None)  # type: ignore[arg-type]

        def on_unwind(code: CodeType, offset: int, exception: BaseException) -> None:
            try:
                # Every function that an exception leaves comes here, and its name is the quickest way to dismiss it.
                if code.co_qualname in names and (call := running.pop(get_frame(1), None)):
                    move(call[1])
                    kind = type(exception)
                    call[0](call, NO_RESULT, b"" if kind is GeneratorExit else encoded(name_of(kind)))
            except RecursionError:
                out.too_deep += 1
            except BaseException as error:
                if escapes(error):
                    raise

        def between_steps(act: Callable[[FrameType], None], matters: object) -> Callable[..., None]:
            def callback(code: CodeType, offset: int, value: object = None) -> None:
                try:
                    if matters:
                        act(get_frame(1))
                except RecursionError:
                    pass
                except BaseException as error:
                    if escapes(error):
                        raise

            return callback

        return {
            EVENTS.PY_START: on_start,
            EVENTS.PY_RETURN: on_return,
            EVENTS.PY_UNWIND: on_unwind,
            EVENTS.PY_YIELD: between_steps(self.pauses.pause, running),
            EVENTS.PY_RESUME: between_steps(self.pauses.resume, self.pauses.paused),
            EVENTS.PY_THROW: between_steps(self.pauses.throw, self.pauses.paused),
        }
