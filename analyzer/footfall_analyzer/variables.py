"""${NAME} in a URL in footfall.toml reads the environment, which keeps passwords out of the file."""

import os
import re
from urllib.parse import quote

_VARIABLE = re.compile(r"\$\{(\w+)}")


def expanded_url(written: str) -> str:
    """Raises ValueError for a variable that is not set."""

    def value(variable: re.Match[str]) -> str:
        if variable[1] not in os.environ:
            raise ValueError(f"the environment variable {variable[1]} is not set")
        text = os.environ[variable[1]].strip("\r\n")
        before, after = written[: variable.start()], written[variable.end() :]
        # A password in the environment is as it is typed, and not percent-encoded.
        is_part = ("://" in before and "@" in after) or before.endswith("=")
        return quote(text, safe="") if is_part else text

    return _VARIABLE.sub(value, written)
