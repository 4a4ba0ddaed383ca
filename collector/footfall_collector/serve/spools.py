"""Chunks of other machines' spools."""

from hashlib import blake2b

from footfall_agent.errors import FootfallError
from footfall_agent.spool.chunks import Chunk
from footfall_collector.serve.refusals import Refusal


def decode_chunk(body: bytes, fingerprint: str, customer: str) -> Chunk:
    """Check a chunk. A `customer` overrides whatever it says."""
    try:
        chunk = Chunk.parse(body)
    except FootfallError as error:
        # A shipper keeps what is refused, and offers it again.
        subject = int.from_bytes(blake2b(body, digest_size=8).digest())
        raise Refusal(400, "damaged chunk", str(error), subject=subject) from None
    if chunk.process.fingerprint not in ("", fingerprint):
        raise Refusal(409, "another pseudonym key", "give the host and the collector the same FOOTFALL_KEY")
    return chunk.filed_under(customer) if customer else chunk
