"""The key, and the keyed hash that stands in for a person's name."""

import os

from footfall_agent.errors import UsageError
from footfall_agent.home import create

try:
    from _hmac import compute_digest as digest  # type: ignore[import-not-found]
except ImportError:  # It is only there to spare the host's start the loading of OpenSSL.
    from hmac import digest

MIN_KEY_LENGTH = 32
NOBODY = 0


def load_key(home: str) -> bytes:
    """The key from FOOTFALL_KEY, or else from the home, where it is made on first use and never a second time."""
    place, key, mark = "FOOTFALL_KEY", os.environ.get("FOOTFALL_KEY"), os.path.join(home, "key.used")
    was_used = os.path.exists(mark)  # Asked first, since another process may be making both files.
    if not key:
        place = os.path.join(home, "key")
        if not os.path.exists(place):
            if was_used:
                raise UsageError(
                    f"{home} has been used with a key, but the file key is missing and FOOTFALL_KEY is not set. Restore"
                    f" either, since under a new key each person would count twice. To start anew, delete {mark}"
                )
            create(home)
            _make_key(place)
        with open(place, encoding="utf-8-sig", errors="surrogateescape") as file:
            key = file.read()
        if any(letter == "\0" or "\udc80" <= letter <= "\udcff" for letter in key):
            raise UsageError(f"{place}: the key is not UTF-8 text; `openssl rand -hex 32` makes one that is")
    key = key.strip()
    if len(key) < MIN_KEY_LENGTH:
        raise UsageError(f"{place}: the key has {len(key)} characters and needs at least {MIN_KEY_LENGTH}")
    if not was_used:
        try:
            create(home)
            os.close(os.open(mark, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        except OSError:  # Another process was quicker, or the home is not ours to write in.
            pass
    return key.encode(errors="surrogateescape")


def _make_key(path: str) -> None:
    # A link appears whole or not at all, and only once, so processes that start together agree on the key.
    draft = f"{path}.{os.urandom(8).hex()}"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="ascii") as file:
        try:
            file.write(os.urandom(32).hex() + "\n")
            file.flush()
            os.fsync(file.fileno())
            os.link(draft, path)
        except FileExistsError:
            pass
        finally:
            os.unlink(draft)


def person(key: bytes, name: str) -> int:
    """The first 64 bits of the name's HMAC-SHA-256, little-endian, or NOBODY for an empty name."""
    if not name:
        return NOBODY
    return int.from_bytes(digest(key, name.encode(errors="surrogatepass"), "sha256")[:8], "little")


def fingerprint(key: bytes) -> str:
    """Tells two keys apart, and reveals nothing about either."""
    return bytes.hex(digest(key, b"\0fingerprint", "sha256")[:8])
