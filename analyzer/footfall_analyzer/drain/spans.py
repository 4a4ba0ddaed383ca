"""Hands records to the engine as they are, so that no Python runs for a span."""

import struct
from collections.abc import Sequence
from string import Template

from clickhouse_connect.driver.common import write_leb128

from footfall_agent.spool.chunks import Chunk
from footfall_agent.spool.layout import END, SPAN_TAG
from footfall_analyzer.events.privacy import pseudonym
from footfall_analyzer.events.writer import Batch, write
from footfall_analyzer.spooled_browsers import with_browsers
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store

_COLUMNS = (
    *("name", "customer", "person", "time", "id", "service", "source", "duration_ms", "error", "attributes"),
    *("weight", "origin", "position", "trace_id", "span_id", "parent_id"),
)


def store_spans(store: Store, chunks: Sequence[Chunk]) -> None:
    rows = bytearray()
    for chunk in chunks:
        if chunk.records.startswith(SPAN_TAG) or END + SPAN_TAG in chunk.records:
            _add_string(rows, chunk.process.service.encode())
            rows += struct.pack("<d", chunk.process.clock)
            _add_string(rows, with_browsers(chunk).records)
    if rows:
        named = pseudonym("toUInt64OrZero(substring(fields[place], 2))")
        select = Template(sql_beside(__file__, "spans")).substitute(pseudonym=named)
        write(store, Batch(select, _COLUMNS, data=rows, masked=True))


def _add_string(rows: bytearray, content: bytes) -> None:
    write_leb128(len(content), rows)
    rows += content
