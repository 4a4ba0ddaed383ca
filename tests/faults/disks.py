"""A disk that really fills up: a tmpfs in a mount namespace of its own, which ends with the test however that ends."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.project import FOOTFALL, Project, need

ROOMY = 8 << 30  # A tmpfs takes only the memory that its files need.
MOUNT = f'mount -t tmpfs -o size={ROOMY} footfall "$0" && mkdir "$0/tmp" && echo mounted && exec cat'


class Machine(Project):
    """A project whose home and temporary files are on the disk. Only its own commands see that at its path."""

    def __init__(self, root, holder):
        super().__init__(root)
        self._disk = root / "disk"
        self._enter = ["nsenter", f"--target={holder}", "--mount", *_user("--preserve-credentials"), f"--wd={root}"]
        self._enter += ["env", f"--chdir={root}"]
        self.disk = Path(f"/proc/{holder}/root{self._disk}")
        self.home = self.disk / "home"
        self.env |= {"FOOTFALL_HOME": str(self._disk / "home"), "TMPDIR": str(self._disk / "tmp")}

    def call(self, *command, **options):
        return super().call(*self._enter, *command, **options)

    def start(self, *arguments, **options):
        return subprocess.Popen([*self._enter, FOOTFALL, *map(str, arguments)], **{"env": self.env} | options)

    @contextmanager
    def full(self, spare=0):
        """Shrink the disk to what it holds and `spare` bytes. That fails if a file has just grown, so it is retried."""
        assert any(self._resize(shutil.disk_usage(self.disk).used + max(spare, 1)) for _ in range(200))
        ballast = self.disk / "ballast"
        try:
            if not spare:
                self.call("cp", "/dev/zero", self._disk / ballast.name)
            yield
        finally:
            ballast.unlink(missing_ok=True)
            assert self._resize(ROOMY)

    def _resize(self, size):
        return not self.call("mount", "--options-mode=ignore", "-o", f"remount,size={size}", self._disk).returncode


@contextmanager
def machine_with_disk(root):
    need("nsenter")
    (root / "disk").mkdir()
    command = [need("unshare"), "--mount", *_user("--map-root-user"), "sh", "-c", MOUNT, root / "disk"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as holder:
        if (said := holder.stdout.readline().strip()) != "mounted":
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"a tmpfs cannot be mounted here: {said}")
        yield Machine(root, holder.pid)


def _user(option):
    """Anyone but root needs a user namespace too."""
    return ["--user", option] if os.geteuid() else []
