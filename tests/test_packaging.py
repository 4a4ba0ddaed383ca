"""Installs the project as users do, and uses it outside the checkout."""

import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.project import REPOSITORY, need


@pytest.fixture
def repository(project):
    """The working tree's files, as a commit in a repository of their own."""
    git, copy = need("git"), project.root / "repository"
    listed = project.call(git, "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY).stdout
    for name in filter(lambda name: (REPOSITORY / name).is_file(), listed.split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, copy / name, follow_symlinks=False)
    for command in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test@invalid", "commit", "-m."]):
        project.call(git, *command, cwd=copy, check=True)
    return copy


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_runs_the_demo(project, repository, way):
    pip, environment = [sys.executable, "-m", "pip"], project.root / "environment"
    build = [*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", "dist"]
    project.call(*build, repository if way == "wheel" else f"git+{repository.as_uri()}", check=True)
    shutil.rmtree(repository)
    venv.create(environment, symlinks=True)
    (wheel,) = project.root.glob("dist/*.whl")
    project.call(*pip, "--python", environment, "install", "--no-deps", wheel, check=True)
    # The libraries are borrowed. Their folder's own .pth files are not read, so the checkout stays out.
    (packages,) = environment.glob("lib/*/site-packages")
    Path(packages, "libraries.pth").write_text(sysconfig.get_path("purelib"))

    done = project.call(environment / "bin/footfall", "demo")
    assert (done.returncode, done.stderr) == (0, "")
    assert "card.merge" in done.stdout
    place = project.call(environment / "bin/python", "-c", "import footfall_agent; print(footfall_agent.__file__)")
    assert place.stdout.startswith(str(environment))
