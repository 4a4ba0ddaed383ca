"""Generators and coroutines between their steps. While one is paused, its span and its user are not its caller's."""

from footfall_agent.naming import ASYNCHRONOUS, COROUTINE, SUSPENDS
from footfall_agent.recorder import NO_RESULT, Call, Recorder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

_FIRST_SWEEP = 64


class Pauses:
    def __init__(self, recorder: Recorder) -> None:
        self.paused: dict[FrameType, Call] = {}
        self._running = recorder.running
        self._place = recorder.place
        self._root = recorder.root
        self._sweep_at = _FIRST_SWEEP

    def pause(self, frame: FrameType) -> None:
        if call := self._running.pop(frame, None):
            self.paused[frame] = call
            self._place.set(call[1])
            if len(self.paused) > self._sweep_at:
                self.sweep()

    def resume(self, frame: FrameType) -> None:
        if not (call := self.paused.pop(frame, None)):
            return
        outer = self._place.get()
        if outer is not call[1]:
            first = call[3] if call[0] is _leave_moved else call
            place = first[2]
            if not frame.f_code.co_flags & COROUTINE:
                # A generator works for whoever asks it for more, or else for whoever started it.
                scope = outer[2] if place[2] is first[1][2] and outer[2] is not self._root else place[2]
                place = (place[0], place[1], scope, {**place[3], **outer[3]})
            call = (_leave_moved, outer, place, first)
        self._running[frame] = call
        self._place.set(call[2])

    def throw(self, frame: FrameType) -> None:
        """A cancellation goes straight to the innermost coroutine, and Python reports nothing of those awaiting it."""
        chain = [frame]
        while (awaiting := chain[-1].f_back) and awaiting.f_code.co_flags & SUSPENDS and awaiting not in self._running:
            chain.append(awaiting)
        for link in reversed(chain):
            if link is frame or link.f_code.co_flags & ASYNCHRONOUS:
                self.resume(link)

    def sweep(self) -> None:
        """End those that the garbage collector closed during a callback, when Python reports nothing."""
        for frame in list(self.paused):
            if frame.f_generator is None and (call := self.paused.pop(frame, None)):
                call[0](call, NO_RESULT, b"")
        self._sweep_at = _FIRST_SWEEP + 2 * len(self.paused)


def _leave_moved(call: Call, result: object, error: bytes) -> None:
    """One that was resumed somewhere else ends as the call that it began as."""
    call[3][0](call[3], result, error)
