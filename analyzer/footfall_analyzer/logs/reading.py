"""One reading of a file: from its stream's checkpoint to its end."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

import msgspec
from msgspec.structs import replace

from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.content import Unavailable, Unreadable
from footfall_analyzer.logs.files import WINDOW, Extent, File
from footfall_analyzer.logs.identity import Claim
from footfall_analyzer.logs.parsing import Outcome
from footfall_analyzer.logs.pieces import Cutter, Piece, Source
from footfall_analyzer.logs.reports import FileReport, likely_cause
from footfall_analyzer.logs.selection import EVERYTHING, Selection
from footfall_analyzer.logs.streams import Checkpoint, Stream
from footfall_analyzer.logs.tally import Tally

_SAMPLE_STEP = 509  # A prime, so that lines of one length do not hide from it.


@dataclass(frozen=True, slots=True)
class Digests:
    """Of all that decides which events a content gives: in a full run, and in this one."""

    full: str
    selected: str

    @classmethod
    def of(cls, log: Log, selection: Selection, *circumstances: object) -> Self:
        rules = [replace(rule, sample=[]) for rule in log.event]
        decisive: list[object] = [
            log.name,
            log.service,
            log.layout.pattern,
            log.layout.fields,
            log.layout.max_lines,
            rules,
        ]
        decisive += [log.stamps.formats, log.timezone, log.codec, *circumstances]
        full, selected = (
            sha256(msgspec.json.encode([decisive, each])).hexdigest()[:16] for each in (EVERYTHING, selection)
        )
        return cls(full, selected)

    def cover(self, stream: Stream) -> bool:
        return stream.rules in (self.full, self.selected)


@dataclass(frozen=True, slots=True)
class _LastPiece:
    """The last record, where the next reading will start."""

    number: int
    line: int
    offset: int | None
    whole_lines: int
    is_cut_short: bool
    is_fragment: bool
    extent: Extent


class Reading:
    def __init__(self, claim: Claim, digests: Digests, config: str) -> None:
        self.file = file = claim.file
        self.before = before = claim.stream
        self.is_new = claim.is_new
        self.restarts = not (claim.continues and digests.cover(before) and before.customer == file.customer)
        self.stream = replace(
            before,
            config=config,
            log=file.log.name,
            customer=file.customer,
            path=file.name,
            signature="",
            rules=digests.selected,
            key=file.hasher.fingerprint,
            opening=file.opening,
            extent=file.known_extent or (before.extent if claim.continues else file.begun),
            seen=_seen(before, file),
            checkpoint=Checkpoint() if self.restarts else before.checkpoint,
        )
        """What is saved before any event, so that the events of a run that is killed can be found again."""
        start = self.stream.checkpoint
        self.source = Source(before.id, file.name, file.customer, self.stream.seen, start.clock)
        self.tally = Tally()
        self.is_done = False
        self._length, self._recent = start.offset, b""
        self._counted = 0
        self._last: _LastPiece | None = None
        self._landmark: tuple[int, bytes] | None = None
        self.total = Tally()
        """Of the whole stream, once `is_done`."""
        self._failure: Unreadable | None = None

    def pieces(self, advance: Callable[[int], None], most_lines: int) -> Iterator[Piece]:
        start = self.stream.checkpoint
        cutter = Cutter(self.file.log, self.source, start.line)
        number = 1
        try:
            blocks = _divided(self._blocks(advance), most_lines)
            # A small file is one piece, since reading it all again costs less than finding its last record.
            for piece in cutter.cut(blocks, at_least=WINDOW if self.is_new else 0):
                number += 1
                yield piece
        except Unreadable as error:
            self._failure = error.with_traceback(None)
        piece = cutter.rest(whole_lines_only=bool(self._failure))
        held_lines = cutter.held.count(b"\n")
        is_cut_short = not self._recent.endswith(b"\n")
        self._last = _LastPiece(
            number=number,
            line=piece.first_line,
            offset=self._offset_of_last(held_lines),
            whole_lines=held_lines,
            is_cut_short=is_cut_short,
            is_fragment=is_cut_short and not held_lines and not piece.faults,
            extent=self.file.hasher.extent(self._length, self._recent) if self._recent else self.stream.extent,
        )
        self._recent = b""
        yield piece

    def _blocks(self, advance: Callable[[int], None]) -> Iterator[bytes]:
        offset = self._length
        position = max(offset - WINDOW, 0)  # The stream's ending may reach back before the checkpoint.
        left = self.file.size
        for block in self.file.read(position):
            self._recent = self._recent[-WINDOW:] + block if len(block) < WINDOW else block
            yield block[max(offset - position, 0) :]
            self._length = position = position + len(block)
            advance(step := min(len(block), left))
            left -= step
        advance(left)

    def _offset_of_last(self, lines: int) -> int | None:
        """Where the last whole lines start in the content, unless that lies too far back."""
        end = len(self._recent)
        for _ in range(lines + 1):
            if (end := self._recent.rfind(b"\n", 0, end)) < 0:
                return None
        return self._length - len(self._recent) + end + 1

    def count(self, outcome: Outcome) -> None:
        """Take note of the next piece. After the last, `stream` is what to save once the events are stored."""
        self._counted += 1
        self._landmark = outcome.landmark or self._landmark
        if self._last and self._last.number == self._counted:
            self._finish(self._last, outcome)
        self.tally += outcome.tally

    def _finish(self, last: _LastPiece, outcome: Outcome) -> None:
        file, stream, landmark = self.file, self.stream, self._landmark
        before = stream.checkpoint.before + self.tally
        self.total = total = before + outcome.tally
        # One line that is still being written is no sign of a wrong format.
        is_foreign = not total.span and (total.records or total.rejected > last.is_fragment)
        self.stream = replace(
            stream,
            signature="" if isinstance(self._failure, Unavailable) else file.signature,
            extent=last.extent,
            landmark=(landmark[0], file.hasher.of(landmark[1])) if landmark else stream.landmark,
            checkpoint=Checkpoint(last.offset, last.line, outcome.clock, before) if last.offset else stream.checkpoint,
            lines=last.line + last.whole_lines - 1,
            span=(Tally(span=stream.span) + total).span,
            provisional=outcome.has_multiline or (last.is_cut_short and outcome.tally.events > 0),
            has_losses=bool(total.losses),
            problem=str(self._failure or "") or (likely_cause(file.log, total) if is_foreign else ""),
        )
        self.is_done = True

    @property
    def report(self) -> FileReport:
        return FileReport(
            self.file.name, self.file.log.name, self.file.customer, self.tally, problem=self.stream.problem
        )


def _divided(blocks: Iterator[bytes], most_lines: int) -> Iterator[bytes]:
    """Large blocks are quicker, but memory goes by lines. A sample of the bytes tells about how many there are."""
    for block in blocks:
        lines = block[::_SAMPLE_STEP].count(b"\n") * _SAMPLE_STEP
        size = max(len(block) * most_lines // (lines + 1), WINDOW)
        yield from (block[start : start + size] for start in range(0, len(block), size))


def _seen(stream: Stream, file: File) -> list[tuple[int, int]]:
    day = int(file.modified // 86_400)
    if not stream.seen:
        return [(1, day)]
    _, last = stream.seen[-1]
    if day <= last or not file.log.stamps.lacks_year:
        return stream.seen
    # New lines follow the old ones within a year, even in a copy that was made much later.
    return [*stream.seen, (stream.lines + 1, min(day, last + 360))]
