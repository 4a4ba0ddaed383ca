"""Reads the SQL that lives in files beside the code."""

from functools import cache
from pathlib import Path


@cache
def sql_beside(module_file: str, name: str) -> str:
    """The text of `name`.sql in the folder of the calling module, which passes its `__file__`."""
    return Path(module_file).with_name(f"{name}.sql").read_text(encoding="utf-8")
