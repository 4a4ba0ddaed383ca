"""Columns between NumPy, Arrow and the engine. Arrow's own conversions would import pandas, which is slow to load."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type Numbers = NDArray[Any]


def from_numbers(values: Numbers) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def from_texts(texts: Sequence[bytes]) -> pa.Array:
    ends = np.cumsum([0, *map(len, texts)], dtype=np.int32)
    return pa.Array.from_buffers(pa.string(), len(texts), [None, pa.py_buffer(ends), pa.py_buffer(b"".join(texts))])


def to_numbers(column: pa.Array | pa.ChunkedArray) -> Numbers:
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    return np.concatenate([np.empty(0, np.int64), *map(np.from_dlpack, chunks)], dtype=np.int64)


def distinct(column: pa.ChunkedArray) -> tuple[list[str], Numbers]:
    """A column's different values, and for each row the index of its own."""
    encoded = pc.dictionary_encode(column)
    if not encoded.num_chunks:
        return [], np.empty(0, np.int64)
    indices = pa.chunked_array([chunk.indices for chunk in encoded.chunks])
    return encoded.chunks[-1].dictionary.to_pylist(), to_numbers(indices)


def spread(values: Sequence[str], indices: Numbers) -> pa.Array:
    """The opposite of `distinct`."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    codes = np.array([places[value] for value in values], np.int32)[indices]
    texts = from_texts([value.encode(errors="replace") for value in places])
    return pa.DictionaryArray.from_arrays(from_numbers(codes), texts, safe=False)


def is_ascii(text: bytes) -> bool:
    """Faster than `isascii` on a large text, and other threads run meanwhile."""
    return bool(np.frombuffer(text, np.uint8).max(initial=0) < 128)


def matches(lines: Sequence[bytes], re2: str) -> list[bool]:
    found: list[bool] = pc.match_substring_regex(from_texts(lines), re2).to_pylist()
    return found


def as_table(**columns: pa.Array) -> pa.Table:
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def as_matrix(column: pa.ChunkedArray, most: int) -> Numbers:
    """A row of bytes for each text, cut off at `most` and padded with spaces."""
    width = max(pc.max(pc.binary_length(column)).as_py(), 1)
    if width > most:
        column, width = pc.binary_slice(column.cast(pa.binary()), 0, most), most
        column = pa.chunked_array([chunk.view(pa.string()) for chunk in column.chunks])
    padded = pc.ascii_rpad(column, width).combine_chunks()
    return np.frombuffer(padded.buffers()[2], np.uint8, len(padded) * width).reshape(-1, width).copy()


def distinct_rows(matrix: Numbers) -> tuple[list[str], Numbers]:
    rows = pa.Array.from_buffers(pa.binary(matrix.shape[1]), len(matrix), [None, pa.py_buffer(matrix)])
    encoded = pc.dictionary_encode(rows)
    return [row.decode("latin-1") for row in encoded.dictionary.to_pylist()], to_numbers(encoded.indices)
