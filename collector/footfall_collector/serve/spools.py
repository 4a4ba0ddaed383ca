"""Chunks of other machines' spools."""

from footfall_agent.errors import FootfallError
from footfall_agent.spool.chunks import Chunk
from footfall_analyzer.events.privacy import keyed_id
from footfall_collector.serve.refusals import Refusal


def decode_chunk(body: bytes, fingerprint: str, customer: str) -> Chunk:
    """Check a chunk. A `customer` overrides whatever it says."""
    try:
        chunk = Chunk.parse(body)
    except FootfallError as error:
        # A shipper keeps what is refused, and offers it again.
        raise Refusal(400, "damaged chunk", str(error), subject=keyed_id(b"", body)) from None
    if chunk.process.fingerprint not in ("", fingerprint):
        raise Refusal(409, "another pseudonym key", "give the host and the collector the same FOOTFALL_KEY")
    return chunk.filed_under(customer) if customer else chunk
