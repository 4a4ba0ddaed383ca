"""What the store remembers of each stream, which is a file's content under whatever names it has had."""

from collections.abc import Iterable

import msgspec

from footfall_agent.errors import FootfallError
from footfall_analyzer.logs.files import Extent
from footfall_analyzer.logs.tally import Tally
from footfall_analyzer.store import Store

VERSION = 1


class Checkpoint(msgspec.Struct, frozen=True, omit_defaults=True):
    """The start of the last record, which may yet grow. All events before it are stored, and reading goes on here."""

    offset: int = 0
    line: int = 1
    clock: int = 0
    before: Tally = Tally()


class Stream(msgspec.Struct, frozen=True, omit_defaults=True):
    id: int
    config: str = ""
    log: str = ""
    customer: str = ""
    path: str = ""
    signature: str = ""
    """The file's status when it was read to its end. It is empty from before a reading starts until that is stored."""
    rules: str = ""
    """A digest of all that decides which events the content gives."""
    key: str = ""
    opening: str = ""
    extent: Extent = Extent()
    landmark: tuple[int, str] | None = None
    """The number and the hash of a record near the end, by which the file is known after it was edited."""
    seen: list[tuple[int, int]] = []
    checkpoint: Checkpoint = Checkpoint()
    lines: int = 0
    span: tuple[int, int] | None = None
    provisional: bool = False
    """Whether more text could take back an event from after the checkpoint."""
    has_losses: bool = False
    problem: str = ""

    @property
    def is_unfinished(self) -> bool:
        return not self.signature


def load_streams(store: Store) -> list[Stream]:
    rows = store.query("SELECT version, state FROM log_streams FINAL ORDER BY id").rows
    if any(version > VERSION for version, _ in rows):
        raise FootfallError("a later Footfall has read logs into this store: upgrade this one")
    decoder = msgspec.json.Decoder(Stream)
    return [decoder.decode(state) for _, state in rows]


def save_streams(store: Store, streams: Iterable[Stream]) -> None:
    if rows := [(stream.id, stream.customer, VERSION, msgspec.json.encode(stream)) for stream in streams]:
        store.insert("log_streams", ("id", "customer", "version", "state"), rows)
