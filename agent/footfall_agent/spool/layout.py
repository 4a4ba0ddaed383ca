"""The bytes of a spool part. A change here needs a new VERSION, and a reader that still knows the old one."""

import os
from struct import Struct

from footfall_agent import home as homes

VERSION = 1
PART_MAGIC = b"footfall part\n"
PART_SUFFIX = ".part"
OFF_SUFFIX = ".off"  # A sentence from an interpreter that could not run the agent.

# A part is this preamble and then records. The writer keeps the count of dropped spans up to date in place, since it
# must be counted when nothing more fits. The reader keeps the rest: where it has got to, and the drops it has reported.
PREAMBLE = Struct("<14sH QQ QQ")
DROPS, DROPS_AT = Struct("<QQ"), 16  # How many, and the Unix time of the latest.
PROGRESS, PROGRESS_AT = Struct("<QQ"), 32

# Each record starts with a tag and ends with END, so the engine splits a part in one call and damage stays local.
# No text can hold END or the markers below, because UTF-8 never uses their bytes.
END = b"\xfe\xfd\xfc\xfb\xfa\xf9\xf8\xf7"
FIELD = b"\xff"
HASHED = b"\xf6"  # Before a value that is a keyed hash.
USER_AGENT = b"\xf5"  # The name of a header that becomes `browser` and its kin outside the host, and is not stored.

# Then come the fields: person in decimal, customer, error, name, origin, weight, and each attribute's name and value.
SPAN_TAG = b"S"
SPAN = Struct("<cddQQQ")  # Tag, start and end on the monotonic clock, and the ids of span, parent and trace.

# Then come the fields: kind, reason and feature.
LOSS_TAG = b"L"
LOSS = Struct("<cd")

# Then comes a JSON object, whose keys are fields of chunks.Process. The first record of a part is such a note.
NOTE_TAG = b"N"

# A ledger's length is the number of blocks that one account's parts take. Appending to it is atomic.
BLOCK = 16 << 10
LEDGER_PREFIX = "usage."


def folder(home: str) -> str:
    return os.path.join(home, "spool")


def create(home: str) -> str:
    """Make the folder if it is missing. Root's is a drop box, where any account can add and none can read."""
    path = folder(home)
    if not os.path.isdir(path):
        homes.create(home)
        os.makedirs(path, mode=0o700, exist_ok=True)
        os.chmod(path, 0o1733 if os.geteuid() == 0 else 0o700)
    return path


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")
