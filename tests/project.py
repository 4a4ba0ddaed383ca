"""A scratch folder in which tests use the installed command as a user would."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

FOOTFALL = str(Path(sys.executable).with_name("footfall"))
REPOSITORY = Path(__file__).parent.parent


class Project:
    def __init__(self, root):
        self.root = root
        self.home = root / ".footfall"
        inherited = ("FOOTFALL_", "OTEL_", "PYTHONPATH", "PYTEST_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(inherited)}
        self.env |= {"FOOTFALL_HOME": str(self.home), "COLUMNS": "200"}

    def write(self, name, content):
        """Write a file: bytes as they are, text without its common indentation."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def call(self, *command, **options):
        defaults = {"cwd": self.root, "env": self.env, "capture_output": True, "text": True, "timeout": 240}
        return subprocess.run(list(map(str, command)), **defaults | options)

    def start(self, *arguments, **options):
        return subprocess.Popen([FOOTFALL, *map(str, arguments)], **{"cwd": self.root, "env": self.env} | options)

    def footfall(self, *arguments, status=0, **options):
        """Run a command, and check its exit status unless `status` is None."""
        done = self.call(FOOTFALL, *arguments, **options)
        assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def sql(self, query):
        rows = json.loads(self.footfall("sql", query, "--format", "json").stdout)["rows"]
        return [tuple(row.values()) for row in rows]

    def ask(self, *arguments):
        return json.loads(self.footfall("ask", *arguments, "--format", "json").stdout)

    def holds(self, text):
        """Whether the text is in any state file or in any column of `events`."""
        in_files = any(text.encode() in path.read_bytes() for path in self.home.rglob("*") if path.is_file())
        return in_files or text in self.footfall("sql", "SELECT * FROM events", "--format", "csv").stdout


def need(program, path=None):
    """The path of a program. Without it the test is skipped, except in CI."""
    if found := shutil.which(program, path=path):
        return found
    if os.environ.get("CI"):
        pytest.fail(f"{program} is not installed")
    pytest.skip(f"{program} is not installed")
