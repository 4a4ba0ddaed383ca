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

_MARK = "key.elsewhere"


def load_key(home: str) -> bytes:
    """The key from FOOTFALL_KEY, or else from the home, where it is made on first use."""
    place, key = "FOOTFALL_KEY", os.environ.get("FOOTFALL_KEY")
    if not key:
        place = os.path.join(home, "key")
        if not os.path.exists(place):
            if os.path.exists(mark := os.path.join(home, _MARK)):
                raise UsageError(
                    f"{home} has been used with FOOTFALL_KEY, which is not set now. Set it, since under another key "
                    f"each person would count twice. To make a new key all the same, delete {mark}"
                )
            create(home)
            _make_key(place)
        try:
            with open(place, encoding="utf-8-sig") as file:
                key = file.read()
        except UnicodeDecodeError:
            raise UsageError(f"{place}: the key is not UTF-8 text; `openssl rand -hex 32` makes one that is") from None
    key = key.strip()
    if len(key) < MIN_KEY_LENGTH:
        raise UsageError(f"{place}: the key has {len(key)} characters and needs at least {MIN_KEY_LENGTH}")
    if place == "FOOTFALL_KEY" and not os.path.exists(os.path.join(home, "key")):
        _mark(home)
    return key.encode(errors="surrogateescape")


def _mark(home: str) -> None:
    """Tells a shell that lacks the service's environment not to make a key of its own."""
    try:
        create(home)
        os.close(os.open(os.path.join(home, _MARK), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:  # It is there already, or the home is not ours to write in.
        pass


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
