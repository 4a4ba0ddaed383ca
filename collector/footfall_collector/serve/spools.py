"""Chunks of other machines' spools."""

from dataclasses import replace
from hashlib import blake2b

from footfall_agent.errors import FootfallError
from footfall_agent.spool.chunks import Chunk
from footfall_agent.spool.layout import END, FIELD, SPAN, SPAN_TAG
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
    return filed_under(chunk, customer) if customer else chunk


def filed_under(chunk: Chunk, customer: str) -> Chunk:
    records, name = [], customer.encode()
    for record in chunk.records.split(END):
        if record.startswith(SPAN_TAG) and len(fields := record[SPAN.size :].split(FIELD, 2)) == 3:
            person, _, rest = fields
            records.append(FIELD.join((record[: SPAN.size] + person, name, rest + END)))
    # A feature that was limited to some customers was not measured, unless this one is among them.
    ours = {customer, chunk.process.customer}
    features: dict[str, list[str]] = {
        feature: [] for feature, limits in chunk.process.features.items() if not limits or ours.intersection(limits)
    }
    return replace(
        chunk, process=replace(chunk.process, customer=customer, features=features), records=b"".join(records)
    )
