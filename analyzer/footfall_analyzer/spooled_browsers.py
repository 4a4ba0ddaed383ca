"""Turns the user-agent strings that presets record into `browser` and its kin, as for every other source."""

import re
from dataclasses import replace
from functools import lru_cache

from footfall_agent.spool.chunks import Chunk
from footfall_agent.spool.layout import END, FIELD, SPAN, USER_AGENT

_MARKER = FIELD + USER_AGENT + FIELD
_HEADER = re.compile(_MARKER + rb"([^\xff]*)")


def with_browsers(chunk: Chunk) -> Chunk:
    if _MARKER not in chunk.records:
        return chunk
    # The binary head of a record can hold any bytes, the marker's among them.
    records = [record[: SPAN.size] + _described(record[SPAN.size :]) for record in chunk.records.split(END)]
    return replace(chunk, records=END.join(records))


@lru_cache(maxsize=16_384)
def _described(fields: bytes) -> bytes:
    return _HEADER.sub(lambda found: _attributes(found[1]), fields)


@lru_cache(maxsize=16_384)
def _attributes(header: bytes) -> bytes:
    from footfall_analyzer.useragents import describe_user_agent  # Slow to load, and most spools do without.

    attributes = describe_user_agent(header.decode(errors="replace"))
    return b"".join(FIELD + name.encode() + FIELD + value.encode() for name, value in attributes.items())
