"""A file's content: its bytes without what may change while the log stays the same, such as compression or CRLF."""

import bz2
import codecs
import gzip
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from contextlib import suppress
from io import BufferedIOBase, BufferedReader

BLOCK = 4 << 20

_BOM = codecs.BOM_UTF8
_LINE_END = re.compile(rb"[\r\n]")
_COMPRESSIONS: dict[bytes, Callable[[BufferedReader], BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.open,
}
_NOT_TEXT = {
    rb"PK\x03\x04|.{257}ustar[\x00 ]|7z\xbc\xaf": "it is an archive; unpack it",
    rb"\xff\xfe\x00\x00": 'it looks like UTF-32; set encoding = "utf-32" or convert it',
    rb"\xff\xfe|\xfe\xff": 'it looks like UTF-16; set encoding = "utf-16" or convert it',
    rb"(?:[\t-~]\x00){8}": 'it looks like UTF-16; set encoding = "utf-16-le" or "utf-16-be", or convert it',
    rb"[^\r\n]+\r[^\r\n]+\r[^\n]*\Z": "its lines end in CR alone; convert them to end in LF",
}


class Unreadable(Exception):
    """A file cannot be read, or not to its end. The message says why."""


class Unavailable(Unreadable):
    """The fault is not in the file's content, so another try may succeed."""


def is_wide(codec: str) -> bool:
    """Whether a newline is anything but its one byte. The content of such a file is its text in UTF-8."""
    return b"\n" not in (encoded := "\n".encode(codec)) or len(encoded) > 1


def check_is_text(head: bytes) -> None:
    for signature, reason in _NOT_TEXT.items():
        if re.match(signature, head, re.DOTALL):
            raise Unreadable(reason)


def read_content(file: BufferedReader, codec: str, start: int = 0, size: int = BLOCK) -> Iterator[bytes]:
    """The content from an offset on, in blocks. What can be read of a damaged file comes before `Unreadable`."""
    try:
        magic = file.peek(8)
        opener = next((opener for mark, opener in _COMPRESSIONS.items() if re.match(mark, magic)), None)
        is_plain = not opener and not is_wide(codec) and file.seekable()
        if is_plain and not _has_crlf(file):
            yield from _without_final_padding(_plain(file, start, size))
            return
        blocks = _plain(file, 0, size) if is_plain else _gathered(opener(file) if opener else file, size)
        if is_wide(codec):
            decoder = codecs.getincrementaldecoder(codec)("surrogatepass")
            blocks = (decoder.decode(block).encode(errors="surrogatepass") for block in blocks)
        yield from filter(None, _from_offset(_with_lf(_without_final_padding(blocks)), start))
    except EOFError:
        raise Unreadable("the compressed file is cut short") from None
    except zlib.error, lzma.LZMAError, zstd.ZstdError, gzip.BadGzipFile:
        raise Unreadable("the compressed file is damaged") from None
    except UnicodeError:
        raise Unreadable(f"it is not in the encoding {codec}") from None
    except OSError as error:
        raise (Unavailable(error.strerror) if error.errno else Unreadable("the compressed file is damaged")) from None


def first_bytes(blocks: Iterator[bytes], length: int) -> bytes:
    """Or as many as can be read."""
    data = b""
    try:
        while len(data) < length and (block := next(blocks, None)) is not None:
            data += block
    except Unreadable:
        if not data:
            raise
    return data[:length]


def _has_crlf(file: BufferedReader) -> bool:
    """The first line decides, so that the answer stays the same as the file grows."""
    return next((end[0] == b"\r" for end in map(_LINE_END.search, _plain(file, 0, 4096)) if end), False)


def _with_lf(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Changes the line ends where `_has_crlf` would say so. A CR at the very end waits for its LF."""
    first_end, held = b"", b""
    for block in blocks:
        if not first_end and (end := _LINE_END.search(block)):
            first_end = end[0]
        if first_end != b"\r":
            yield block
            continue
        text = held + block
        held = b"\r" * text.endswith(b"\r")
        yield text.removesuffix(held).replace(b"\r\n", b"\n")


def _plain(file: BufferedReader, start: int, size: int) -> Iterator[bytes]:
    padding = _padding(file.fileno())
    witness = os.pread(file.fileno(), 1024, padding)
    position = padding + start
    while block := os.pread(file.fileno(), size, position):
        if os.pread(file.fileno(), len(witness), padding) != witness:
            return  # It was truncated and written again, so this block belongs to another log.
        position += len(block)
        yield block


def _padding(descriptor: int) -> int:
    """How many NULs a file starts with, and a byte order mark. Truncation leaves NULs, if the writer goes on."""
    position, size = 0, 1
    while (block := os.pread(descriptor, size, position)).startswith(b"\0"):
        position += len(block) - len(block.lstrip(b"\0"))
        size = 1 << 16
        with suppress(OSError):
            position = os.lseek(descriptor, position, os.SEEK_DATA)
    return position + len(_BOM) * (os.pread(descriptor, len(_BOM), position) == _BOM)


def _gathered(file: BufferedIOBase, size: int) -> Iterator[bytes]:
    """A plain `read` that fails would lose what it had decompressed so far."""
    block = bytearray()
    try:
        while part := file.read1(min(size, 1 << 18)):
            block += part
            if len(block) >= size:
                yield bytes(block)
                block.clear()
    except Exception:
        yield bytes(block)
        raise
    yield bytes(block)


def _from_offset(blocks: Iterable[bytes], start: int) -> Iterator[bytes]:
    position = 0
    for block in blocks:
        text = block if position else block.lstrip(b"\0").removeprefix(_BOM)
        yield text[max(start - position, 0) :]
        position += len(text)


def _without_final_padding(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """NULs at the end are space that a writer has reserved, and will fill."""
    held = 0
    for block in blocks:
        if text := block.rstrip(b"\0"):
            yield from (bytes(min(BLOCK, left)) for left in range(held, 0, -BLOCK))
            yield text
            held = 0
        held += len(block) - len(text)
