"""The commands that the manual shows, and a shell that runs them as they are written."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.project import FOOTFALL, REPOSITORY

PAGES = {path: path.read_text() for path in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]}
# Outside a shell block, `footfall ship` alone only names a command. With an argument it is an example.
EXAMPLE = re.compile(r"footfall \w+ \S|(make|pip|curl) \S|python \w+\.py|\.venv/bin/|\.ci/run")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(text):
    def lines(language):
        return "".join(blocks(text, language)).replace("\\\n", "").splitlines()

    prose = re.sub(r"^```.*?^```", "", text, flags=re.MULTILINE | re.DOTALL)
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]*)`", prose)]
    units = re.findall(r"\nEnvironment=(.*)\n(?:.+\n)*?ExecStart=(.*)", text)
    found = [
        *lines("(?:sh|bash|shell)"),
        *(line[2:] for line in lines("console") if line.startswith("$ ")),
        *(f"env {variables} {command}" for variables, command in units),
        *filter(EXAMPLE.match, lines("text") + spans),
    ]
    return filter(None, (re.sub(r"(^|\s+)# .*", "", line) for line in found))


COMMANDS = list(dict.fromkeys(line for text in PAGES.values() for line in commands(text)))


class Shell:
    """Runs lines in a project. `places` has what stands in for each placeholder."""

    def __init__(self, project):
        self.project, self.places = project, {}
        project.env |= {"PATH": f"{Path(FOOTFALL).parent}:{project.env['PATH']}", "no_proxy": "*"}

    def fill(self, line):
        for placeholder, value in self.places.items():
            line = line.replace(placeholder, str(value))
        assert not re.search(r"://(?!([^/@ ]*@)?127\.0\.0\.1:)|0\.0\.0\.0|localhost|:4318\b", line), (
            f"{line} needs a server of the test's own"
        )
        return line

    def run(self, line):
        done = self.project.call("sh", "-ec", self.fill(line), errors="replace")
        assert done.returncode == 0, (line, done.stdout, done.stderr)
        return done.stdout

    def export(self, line):
        self.project.env |= dict(each.split("=", 1) for each in self.run(f"{line}; env -0").split("\0") if each)

    @contextmanager
    def start(self, line):
        """For a command that runs until it is stopped, which it must do cleanly."""
        options = {"cwd": self.project.root, "env": self.project.env, "process_group": 0}
        with subprocess.Popen(["sh", "-c", f"exec {self.fill(line)}"], **options) as process:
            try:
                yield process
                process.terminate()
                assert process.wait(120) == 0, line
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
