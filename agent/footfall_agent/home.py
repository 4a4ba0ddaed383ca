"""The folder that holds Footfall's state: the key, the spool and the embedded store."""

import os


def locate() -> str:
    """The absolute path of the home that the environment names."""
    return os.path.abspath(os.environ.get("FOOTFALL_HOME") or ".footfall")


def create(home: str) -> None:
    """Make the home if it is missing. Others may pass through it, to reach the spool, but not list it."""
    os.makedirs(home, mode=0o711, exist_ok=True)
