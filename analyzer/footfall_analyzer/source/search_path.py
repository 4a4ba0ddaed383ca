"""Where an application's modules are."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from footfall_agent.errors import UsageError


def search_path(folders: Sequence[Path], python: str | None = None) -> list[Path]:
    """The given folders, the usual places of a checkout, and the path of the application's interpreter or ours."""
    entries = sys.path
    if python:
        if Path(python).is_dir():  # A virtual environment.
            python = str(Path(python, "bin", "python"))
        command = [python, "-c", "import json, sys; print(); print(json.dumps(sys.path))"]
        try:
            printed = subprocess.run(command, capture_output=True, check=True, timeout=60).stdout
            entries = json.loads(printed.splitlines()[-1])
        except (OSError, subprocess.SubprocessError, ValueError, IndexError) as error:
            reason = error.strerror if isinstance(error, OSError) else "it is not a working Python"
            raise UsageError(f"--python {python}: {reason}") from None
    return [*folders, Path(), Path("src"), *map(Path, entries)]
