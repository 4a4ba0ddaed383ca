"""One reading of a file: from its stream's checkpoint to its end."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

import msgspec
from msgspec.structs import replace

from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.content import Unreadable
from footfall_analyzer.logs.files import WINDOW, File
from footfall_analyzer.logs.identity import Claim
from footfall_analyzer.logs.pieces import Cutter, Piece, Source
from footfall_analyzer.logs.reports import FileReport, likely_cause
from footfall_analyzer.logs.selection import EVERYTHING, Selection
from footfall_analyzer.logs.streams import Checkpoint, Stream
from footfall_analyzer.logs.tally import Tally


@dataclass(frozen=True, slots=True)
class Digests:
    """Of all that decides which events a content gives: in a full run, and in this one."""

    full: str
    selected: str

    @classmethod
    def of(cls, log: Log, selection: Selection, *circumstances: object) -> Self:
        rules = [replace(rule, sample=[]) for rule in log.event]
        decisive = [log.name, log.service, log.layout.pattern, log.layout.fields, log.layout.max_lines, rules]
        decisive += [log.stamps.formats, log.timezone, log.codec, *circumstances]
        full, selected = (
            sha256(msgspec.json.encode([decisive, each])).hexdigest()[:16] for each in (EVERYTHING, selection)
        )
        return cls(full, selected)

    def cover(self, stream: Stream) -> bool:
        return stream.rules in (self.full, self.selected)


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
        self._last: Piece | None = None
        self._failure = ""

    def pieces(self, advance: Callable[[int], None]) -> Iterator[Piece]:
        start = self.stream.checkpoint
        cutter = Cutter(self.file.log, self.source, start.line)
        try:
            # A small file is one piece, since reading it all again costs less than finding its last record.
            yield from cutter.cut(self._blocks(advance), at_least=WINDOW if self.is_new else 0)
        except Unreadable as error:
            self._failure = str(error)
        self._last = cutter.rest(whole_lines_only=bool(self._failure))
        self._held_lines = cutter.held.count(b"\n")
        yield self._last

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

    def count(self, piece: Piece, tally: Tally, clock: int, has_multiline: bool) -> None:
        """Take note of a piece that was parsed. After the last, `stream` is what to save once the events are stored."""
        if piece is self._last:
            self._finish(piece, tally, clock, has_multiline)
        self.tally += tally

    def _finish(self, last: Piece, tally: Tally, clock: int, has_multiline: bool) -> None:
        file, start, landmark = self.file, self.stream.checkpoint, self.source.landmark
        self.total = total = start.before + self.tally + tally
        offset = self._offset_of_held_lines()
        is_cut_short = not self._recent.endswith(b"\n")
        # One line that is still being written is no sign of a wrong format.
        has_text = total.records or total.rejected > (is_cut_short and last.count == 1 and not last.faults)
        problem = self._failure or (likely_cause(file.log, total) if has_text and not total.span else "")
        self.stream = replace(
            self.stream,
            signature="" if self._failure else file.signature,
            extent=file.hasher.extent(self._length, self._recent) if self._recent else self.stream.extent,
            landmark=(landmark[0], file.hasher.of(landmark[1])) if landmark else self.stream.landmark,
            checkpoint=start
            if offset is None
            else Checkpoint(offset, last.first_line, clock, start.before + self.tally),
            lines=last.first_line + self._held_lines - 1,
            span=(Tally(span=self.stream.span) + total).span,
            provisional=has_multiline or (is_cut_short and tally.events > 0),
            has_losses=bool(total.losses),
            problem=problem,
        )
        self.is_done = True

    def _offset_of_held_lines(self) -> int | None:
        """Where the last piece starts in the content, unless that lies too far back."""
        end = len(self._recent)
        for _ in range(self._held_lines + 1):
            if (end := self._recent.rfind(b"\n", 0, end)) < 0:
                return None
        return self._length - len(self._recent) + end + 1

    @property
    def report(self) -> FileReport:
        return FileReport(
            self.file.name, self.file.log.name, self.file.customer, self.tally, problem=self.stream.problem
        )


def _seen(stream: Stream, file: File) -> list[tuple[int, int]]:
    day = int(file.modified // 86_400)
    if not stream.seen:
        return [(1, day)]
    _, last = stream.seen[-1]
    if day <= last or not file.log.stamps.lacks_year:
        return stream.seen
    # New lines follow the old ones within a year, even in a copy that was made much later.
    return [*stream.seen, (stream.lines + 1, min(day, last + 360))]
