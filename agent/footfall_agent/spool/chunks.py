"""A chunk: some finished records of one process, with all that is needed to store them anywhere."""

import json
import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from footfall_agent.errors import FootfallError
from footfall_agent.spool.layout import END, FIELD, HASHED, SPAN, SPAN_TAG, USER_AGENT, VERSION

MAX_CHUNK_BYTES = 32 << 20
CONTENT_TYPE = "application/vnd.footfall.chunk"

_MAGIC = b"footfall chunk"
_FRAME = struct.Struct("<14sHII")  # Magic, version, the CRC-32 of all that follows, and the length of the JSON.
LATEST_TIME = 7e9  # The year 2191, short of where the store's times end.
_HASHED_ATTRIBUTE = re.compile(rb"\xff[^\xff]*\xff%b\d+" % HASHED)


@dataclass(frozen=True, slots=True)
class Armed:
    """A pointcut as it was configured, for listing its functions in modules that were never imported."""

    name: str
    targets: list[str]
    excludes: list[str]
    customers: list[str]
    on: str


@dataclass(frozen=True, slots=True)
class Process:
    """Who wrote the records. Times are Unix seconds, and `clock` turns the records' monotonic times into those."""

    service: str = ""
    customer: str = ""
    """The one customer that it serves, or empty if it may serve any."""
    host: str = ""
    fingerprint: str = ""
    clock: float = 0.0
    since: float = 0.0
    until: float = 0.0
    cwd: str = ""
    path: list[str] = field(default_factory=list)
    pointcuts: list[Armed] = field(default_factory=list)
    features: dict[str, list[str]] = field(default_factory=dict)
    """Each feature whose function the process loaded, and the customers it is limited to, if any."""

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), pointcuts=[Armed(**armed) for armed in fields.get("pointcuts", [])])


@dataclass(frozen=True, slots=True)
class Loss:
    """`kind` and `id` are as in the store's `losses`."""

    kind: str
    reason: str
    feature: str
    id: int
    time: float
    count: int


@dataclass(frozen=True, slots=True)
class Span:
    """Ids have 64 bits, and 0 means none. `person` and the values of `people` come from pseudonyms.person()."""

    name: str
    start_ns: int
    end_ns: int
    span_id: int
    parent_id: int
    trace_id: int
    person: int
    customer: str
    error: str
    origin: str
    weight: float
    attributes: dict[str, str]
    people: dict[str, int]


@dataclass(frozen=True, slots=True)
class Chunk:
    """Storing one twice is harmless. `bytes(chunk)` is its form on the wire."""

    process: Process
    losses: list[Loss]
    records: bytes

    def __bytes__(self) -> bytes:
        header = json.dumps({"process": asdict(self.process), "losses": list(map(asdict, self.losses))}).encode()
        checksum = zlib.crc32(self.records, zlib.crc32(header))
        return b"".join((_FRAME.pack(_MAGIC, VERSION, checksum, len(header)), header, self.records))

    @classmethod
    def parse(cls, data: bytes) -> Self:
        """The chunk in bytes from anywhere. Raises FootfallError if they are not one."""
        if not _FRAME.size <= len(data) <= MAX_CHUNK_BYTES or not data.startswith(_MAGIC):
            raise FootfallError(f"this is not a spool chunk of at most {MAX_CHUNK_BYTES >> 20} MiB")
        _, version, checksum, length = _FRAME.unpack_from(data)
        if version != VERSION:
            raise FootfallError(f"the chunk has format {version}, from another Footfall: upgrade this one")
        if zlib.crc32(memoryview(data)[_FRAME.size :]) != checksum:
            raise FootfallError("the chunk is damaged: its checksum does not match")
        try:
            header = json.loads(data[_FRAME.size : _FRAME.size + length])
            losses = [Loss(**loss) for loss in header["losses"]]
            chunk = cls(Process.of(header["process"]), losses, data[_FRAME.size + length :])
            chunk.validate()
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise FootfallError(f"the chunk is damaged: its header cannot be read ({type(error).__name__})") from None
        return chunk

    def validate(self) -> None:
        """Raises ValueError or TypeError for a header that no agent wrote."""
        process = self.process
        texts = [process.service, process.customer, process.host, process.fingerprint, process.cwd, *process.path]
        for feature, customers in process.features.items():
            texts += [feature, *customers]
        for armed in process.pointcuts:
            texts += [armed.name, armed.on, *armed.customers, *armed.targets, *armed.excludes]
        if "\0" in "".join([process.cwd, *process.path]):
            raise ValueError("a path has a NUL")
        for loss in self.losses:
            texts += [loss.kind, loss.reason, loss.feature]
        "".join(texts).encode()
        times = [process.since, process.until, abs(process.clock), *(loss.time for loss in self.losses)]
        numbers = [number for loss in self.losses for number in (loss.id, loss.count)]
        if not all(0 <= time < LATEST_TIME for time in times) or any(number >> 64 for number in numbers):
            raise ValueError("a number is out of range")

    @property
    def span_count(self) -> int:
        return (END + self.records).count(END + SPAN_TAG)

    def spans(self) -> Iterator[Span]:
        """The spans, decoded in Python. A damaged record is passed over."""
        for record in self.records.split(END):
            if record.startswith(SPAN_TAG):
                try:
                    yield _decoded(record, self.process.clock)
                except ValueError, OverflowError, struct.error:
                    continue

    def without_users(self) -> Self:
        """The same spans by nobody and with no pseudonymised attribute, which a store with another key can take."""
        records = [
            b"%b0%b%b%b" % (record[: SPAN.size], FIELD, _HASHED_ATTRIBUTE.sub(b"", rest), END)
            for record in self.records.split(END)
            if record.startswith(SPAN_TAG) and (rest := record[SPAN.size :].partition(FIELD)[2])
        ]
        return replace(self, process=replace(self.process, fingerprint=""), records=b"".join(records))

    def filed_under(self, customer: str) -> Self:
        """The same spans, all of one customer."""
        records, name = [], customer.encode()
        for record in self.records.split(END):
            if record.startswith(SPAN_TAG) and len(fields := record[SPAN.size :].split(FIELD, 2)) == 3:
                person, _, rest = fields
                records.append(FIELD.join((record[: SPAN.size] + person, name, rest + END)))
        # A feature that was limited to some customers was not measured, unless this one is among them.
        ours = {customer, self.process.customer}
        features: dict[str, list[str]] = {
            feature: [] for feature, limits in self.process.features.items() if not limits or ours.intersection(limits)
        }
        return replace(
            self, process=replace(self.process, customer=customer, features=features), records=b"".join(records)
        )


def _decoded(record: bytes, clock: float) -> Span:
    _, start, end, span_id, parent_id, trace_id = SPAN.unpack_from(record)
    person, customer, error, name, origin, weight, *rest = record[SPAN.size :].split(FIELD)
    pairs = dict(zip(rest[::2], rest[1::2], strict=True))
    pairs.pop(USER_AGENT, None)
    start_ns = round(clock * 1e9) + round(start * 1e9)
    return Span(
        name=name.decode(),
        start_ns=start_ns,
        end_ns=start_ns + round((end - start) * 1e9),
        span_id=span_id,
        parent_id=parent_id,
        trace_id=trace_id,
        person=int(person),
        customer=customer.decode(),
        error=error.decode(),
        origin=origin.decode(),
        weight=float(weight),
        attributes={key.decode(): value.decode() for key, value in pairs.items() if not value.startswith(HASHED)},
        people={key.decode(): int(value[1:]) for key, value in pairs.items() if value.startswith(HASHED)},
    )
