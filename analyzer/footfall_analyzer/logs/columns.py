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
    return from_texts([value.encode(errors="replace") for value in values]).take(from_numbers(indices))


def matches(lines: Sequence[bytes], re2: str) -> list[bool]:
    found: list[bool] = pc.match_substring_regex(from_texts(lines), re2).to_pylist()
    return found


def serialised(table: pa.Table) -> pa.Buffer:
    """The table in the engine's format ArrowStream."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    return sink.getvalue()
