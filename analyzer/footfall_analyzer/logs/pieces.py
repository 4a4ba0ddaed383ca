"""Cuts a log's content into pieces of whole records, in clean UTF-8."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np

from footfall_analyzer.logs.columns import is_ascii, matches
from footfall_analyzer.logs.config import Log
from footfall_analyzer.logs.content import is_wide

MAX_LINE = 1 << 20
MAX_RECORD = 8 << 20
_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")
_BOM = "\ufeff".encode()


class Reason(StrEnum):
    """Why a line is rejected."""

    FORMAT = "not in the log's format"
    TIMESTAMP = "unreadable timestamp"
    ENCODING = "not in the log's encoding"
    SIZE = "longer than 1 MiB"


@dataclass(slots=True)
class Source:
    """What the pieces of one stream share."""

    stream: int
    name: str
    customer: str
    seen: list[tuple[int, int]]
    """From which line on the file had which modification time, in days since 1970, when it was first read."""
    clock: int = 0
    """The time of the last record that was parsed."""


@dataclass(eq=False)
class Piece:
    source: Source
    first_line: int
    text: bytes
    """Whole lines, each ending in LF."""
    faults: dict[int, Reason] = field(default_factory=dict)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(np.frombuffer(self.text, np.uint8) == ord("\n")))


def unpadded(raw: bytes) -> bytes:
    return raw.replace(b"\0", b"")


def cleaned(text: bytes, codec: str) -> tuple[bytes, dict[int, Reason]]:
    """Lines without NULs as the engine wants them, and those among them that are damaged."""
    codec = "utf-8" if is_wide(codec) else codec
    if text and not text.endswith(b"\n"):
        text += b"\n"
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n")
    if b"\x1b" in text:
        text = _COLOUR.sub(b"", text)
    faults: dict[int, Reason] = {}
    if _has_long_line(text):
        lines = text.split(b"\n")
        faults = {index: Reason.SIZE for index, line in enumerate(lines) if len(line) > MAX_LINE}
        text = b"\n".join(line[:4096] if index in faults else line for index, line in enumerate(lines))
    if is_ascii(text) and codec == "utf-8":
        return text, faults
    try:
        decoded = text.decode(codec)
        text = text if codec == "utf-8" else decoded.encode()
    except UnicodeError:
        lines = text.split(b"\n")
        for index, line in enumerate(lines):
            try:
                lines[index] = line.decode(codec).encode()
            except UnicodeError:
                lines[index] = line.decode(codec, "replace").encode(errors="replace")
                faults.setdefault(index, Reason.ENCODING)
        text = b"\n".join(lines)
    # Files that were joined have a byte order mark in the middle.
    return text.removeprefix(_BOM).replace(b"\n" + _BOM, b"\n"), faults


def _has_long_line(text: bytes) -> bool:
    start = 0
    while len(text) - start > MAX_LINE:
        start = text.rfind(b"\n", start, start + MAX_LINE + 1) + 1
        if not start:
            return True
    return False


class Cutter:
    """Holds back the last record, which the next block may continue."""

    def __init__(self, log: Log, source: Source, first_line: int) -> None:
        self._log = log
        self._source = source
        self.line = first_line
        """The number of the first line that is held back."""
        self.held = b""

    def cut(self, blocks: Iterable[bytes], at_least: int = 0) -> Iterator[Piece]:
        for block in blocks:
            text = self.held + unpadded(block)
            whole = text.rfind(b"\n") + 1
            start = self._last_record(text, whole) if len(text) >= at_least else 0
            self.held = text[start : whole + MAX_LINE + 2]
            if start:
                yield self._piece(text[:start])

    def rest(self, whole_lines_only: bool = False) -> Piece:
        return self._piece(self.held[: self.held.rfind(b"\n") + 1] if whole_lines_only else self.held)

    def _piece(self, raw: bytes) -> Piece:
        piece = Piece(self._source, self.line, *cleaned(raw, self._log.codec))
        self.line += piece.count
        return piece

    def _last_record(self, text: bytes, whole: int) -> int:
        """Where it starts, among whole lines; or their end, if no record could take another line."""
        header, most = self._log.header and self._log.header.without_message, self._log.layout.max_lines
        if not header or not most:
            return whole
        end = whole
        for count in (1, min(most, 50), max(most - 50, 0)):
            starts = [end]
            while len(starts) <= count and starts[-1] and whole - starts[-1] < MAX_RECORD:
                starts.append(text.rfind(b"\n", 0, starts[-1] - 1) + 1)
            lines, _ = cleaned(text[starts[-1] : end], self._log.codec)
            if lines.isascii():
                found = matches(lines.split(b"\n")[-2::-1], header.ascii)
            else:
                found = matches(header.marked(lines.decode()).encode().split(b"\n")[-2::-1], header.unicode)
            if True in found:
                return starts[found.index(True) + 1]
            end = starts[-1]
        return whole
