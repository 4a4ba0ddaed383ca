"""${NAME} in footfall.toml reads the environment, which keeps passwords and tokens out of the file."""

import os
import re
from urllib.parse import quote

_VARIABLE = re.compile(r"\$\{(\w+)}")


def expanded_url(written: str) -> str:
    """Raises ValueError for a variable that is not set."""

    def value(variable: re.Match[str]) -> str:
        text = _read(variable[1]).strip("\r\n")
        before, after = written[: variable.start()], written[variable.end() :]
        # A password in the environment is as it is typed, and not percent-encoded.
        is_part = ("://" in before and "@" in after) or before.endswith("=")
        return quote(text, safe="") if is_part else text

    return _VARIABLE.sub(value, written)


def expanded_token(written: str) -> str:
    """A token is one variable or none, since its own text may hold anything. Raises ValueError like `expanded_url`."""
    return _read(variable[1]) if (variable := _VARIABLE.fullmatch(written)) else written


def _read(name: str) -> str:
    if name not in os.environ:
        raise ValueError(f"the environment variable {name} is not set")
    return os.environ[name]
