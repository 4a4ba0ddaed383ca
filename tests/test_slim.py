"""The slim wheel, installed as an image would install it."""

import sys
import venv

import pytest

from tests.collector.ship.hosts import machine
from tests.collector.ship.stand_in import StandIn
from tests.project import REPOSITORY, Project


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    builder = Project(tmp_path_factory.mktemp("slim"))
    built = builder.call(sys.executable, REPOSITORY / "slim/build.py", "dist", check=True)
    venv.create(builder.root / "venv", symlinks=True)
    python = builder.root / "venv/bin/python"
    install = builder.call(sys.executable, "-m", "pip", "--python", python, "install", built.stdout.strip())
    assert install.returncode == 0, install.stderr
    return python.parent


def test_the_slim_build_runs_and_ships_and_says_what_it_cannot_do(programs, tmp_path):
    host, footfall = machine(tmp_path), programs / "footfall"
    installed = {path.name.partition("-")[0] for path in programs.parent.glob("lib/*/site-packages/*.dist-info")}
    assert installed == {"click", "footfall", "msgspec", "structlog", "wrapt"}
    assert "+slim" in host.call(footfall, "--version", check=True).stdout
    assert "ship" in host.call(footfall, "--help", check=True).stdout

    host.call(footfall, "run", "--", programs / "python", "main.py", 3, check=True)
    with StandIn() as collector:
        for protocol, url, extra in [("otlp", collector.url, "otlp"), ("footfall", "amqp://127.0.0.1:1", "rabbitmq")]:
            assert f"footfall[{extra}]" in host.call(footfall, "ship", "--protocol", protocol, "--to", url).stderr
        host.call(footfall, "ship", "--to", collector.url, check=True)
    assert collector.span_count() == 6

    for command in (["sql", "SELECT 1"], ["ask", "adoption"], ["serve"], ["status"], ["consume"]):
        refused = host.call(footfall, *command)
        assert (refused.returncode, refused.stderr.count("\n")) == (2, 1), refused.stderr
        assert "this is the slim build" in refused.stderr
