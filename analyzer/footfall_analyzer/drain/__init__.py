"""Moves what agents have recorded into the store. Any step may be interrupted, and any may be repeated."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from footfall_agent.spool.chunks import Chunk
from footfall_agent.spool.reader import Pending, Spool, in_batches
from footfall_analyzer.drain.bookkeeping import store_losses, store_measurements
from footfall_analyzer.drain.spans import store_spans
from footfall_analyzer.source.unimported import Unimported
from footfall_analyzer.store import Store

__all__ = ["drain", "store_chunks"]

BATCH_BYTES = 32 << 20
BATCH_CHUNKS = 2000
_WORKERS = 2


def drain(store: Store) -> int:
    """Store what is in the home's spool, unless `ship` has claimed it. Returns the number of spans."""
    spool = Spool(store.home)
    if not spool.folder.is_dir() or spool.is_claimed():
        return 0
    unimported = Unimported(store.home)

    def move(batch: list[Pending]) -> int:
        spans = store_chunks(store, [item.chunk for item in batch])
        for item in batch:
            item.acknowledge()
        return spans

    # The engine works on one batch with one thread, so two are under way while the next is read.
    with spool.draining() as pending, ThreadPoolExecutor(_WORKERS) as workers:
        completed = (replace(item, chunk=unimported.added_to(item.chunk)) for item in pending)
        return sum(workers.map(move, in_batches(completed, BATCH_CHUNKS, BATCH_BYTES), buffersize=_WORKERS))


def store_chunks(store: Store, chunks: Sequence[Chunk]) -> int:
    """Returns the number of spans."""
    store_spans(store, chunks)
    store_measurements(store, [chunk.process for chunk in chunks])
    store_losses(store, chunks)
    return sum(chunk.span_count for chunk in chunks)
