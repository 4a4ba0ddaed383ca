from compression import zstd

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footfall_agent.spool.chunks import Chunk, Loss
from footfall_collector.ship.queue import messages
from tests.collector.ship.hosts import chunks, machine, shop


@pytest.fixture(scope="module")
def chunk(tmp_path_factory):
    host = machine(tmp_path_factory.mktemp("host"))
    shop(host, 40)
    (made,) = chunks(host)
    return Chunk(made.process, [Loss("dropped", "full", "", 1, 0, 5)], made.records)


@settings(max_examples=30)
@given(limit=st.integers(0, 4000))
def test_a_chunk_is_cut_into_messages_that_fit_and_hold_everything_once(chunk, limit):
    bodies = list(messages(chunk, limit))
    pieces = [Chunk.parse(zstd.decompress(body)) for body in bodies]
    assert [span for piece in pieces for span in piece.spans()] == list(chunk.spans())
    assert [loss for piece in pieces for loss in piece.losses] == chunk.losses
    assert all(len(body) <= limit or piece.span_count <= 1 for body, piece in zip(bodies, pieces, strict=True))
