"""Reads TOML files. The home can keep what was parsed, since importing the parser is a third of the agent's start."""

import marshal
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 4 << 20


def locate(option: str | None = None) -> str:
    """The file that --pointcuts names, or else FOOTFALL_POINTCUTS, or else the one in this folder."""
    return option or os.environ.get("FOOTFALL_POINTCUTS") or "pointcuts.toml"


def read_toml(path: str, home: str | None = None) -> dict[str, Any]:
    """Raises OSError, or ValueError with a message for the user."""
    with open(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise ValueError(f"the file is larger than {MAX_BYTES >> 20} MiB")
    if home is None:
        return _parsed(content)

    kept = os.path.join(home, f"{os.path.basename(path)}.parsed")
    try:
        with open(kept, "rb") as file:
            source, document = marshal.loads(file.read())
        if source == content:
            return dict(document)
    except OSError, EOFError, ValueError, TypeError:
        pass
    document = _parsed(content)
    try:
        data = marshal.dumps((content, document))
        # Processes that start together write the same bytes, and one that reads too early finds them cut short.
        with open(os.open(kept, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600), "wb") as file:
            file.write(data)
    except OSError, ValueError:
        pass
    return document


def _parsed(content: bytes) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(content.decode().removeprefix("\ufeff"))
    except UnicodeDecodeError:
        raise ValueError("the file is not UTF-8 text; save it again as UTF-8") from None
    except RecursionError:
        raise ValueError("the file is nested too deeply") from None
