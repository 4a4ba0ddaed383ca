"""Every command in the manual runs, taken from the manual's own text."""

# ruff: noqa: F811  Fixtures are imported.

import os
import re
import shlex
import ssl
import sys
import uuid
from pathlib import Path

import click
import httpx
import pytest
from click.testing import CliRunner

from footfall.commands import footfall
from tests.agent import helpdesk
from tests.clickhouse import free_port
from tests.collector.queues.brokers import wait_for_port
from tests.collector.queues.conftest import certificates, host, rabbitmq  # noqa: F401
from tests.collector.ship.hosts import KEY, SHOP, machine, shop, spooled
from tests.collector.ship.test_otlp import grpc_backend, spans_in
from tests.manual import COMMANDS, PAGES, Shell, blocks
from tests.project import FOOTFALL, REPOSITORY, Project, need
from tests.serving import serving
from tests.test_packaging import repository  # noqa: F401
from tests.waiting import eventually

TAKEN = {}
COUNT = "SELECT count() FROM events"
WSGI = """
    import shop

    def application(environ, start_response):
        shop.handle("annika", "acme", 0)
        start_response("200 OK", [])
        return []
"""


def take(pattern):
    TAKEN[pattern] = [line for line in COMMANDS if re.match(pattern, line)]
    return TAKEN[pattern]


def each(pattern):
    """Runs the test for each `line` of the manual that matches."""
    return pytest.mark.parametrize("line", take(pattern))


def together(*patterns):
    """Gives the test all the `lines` that match, pattern by pattern."""
    return pytest.mark.parametrize("lines", [[line for pattern in patterns for line in take(pattern)]], ids=["all"])


def test_every_example_is_run_and_every_command_has_one():
    assert [line for line in COMMANDS if not any(line in lines for lines in TAKEN.values())] == []
    assert [pattern for pattern, lines in TAKEN.items() if not lines] == []
    shown = {name for line in COMMANDS for name in re.findall(r"\bfootfall (\w+)", line)}
    assert shown == set(footfall.list_commands(click.Context(footfall)))


@pytest.fixture
def shell(tmp_path):
    """In a folder with the package `shop` and its pointcuts. Each request to `shop.wsgi` is two spans."""
    shell = Shell(machine(tmp_path))
    (tmp_path / "shop.py").unlink()
    shell.project.write("shop/__init__.py", SHOP)
    shell.project.write("shop/wsgi.py", WSGI)
    shell.project.write("worker.py", "import shop; shop.handle('annika', 'acme', 0)")
    shell.port = free_port()
    shell.project.env["GUNICORN_CMD_ARGS"] = f"--bind 127.0.0.1:{shell.port} --threads 2 --no-control-socket"
    shell.places = {"/etc/shop": tmp_path, "/var/lib/footfall": shell.project.home}
    shell.places["/srv/shop/venv/bin"] = Path(FOOTFALL).parent
    return shell


def visit(port, process):
    wait_for_port(port, process)
    return httpx.get(f"http://127.0.0.1:{port}/", trust_env=False, timeout=120).raise_for_status()


def finish(shell, line, done):
    if "--follow" not in line:
        shell.run(line)
        return
    with shell.start(line) as process:
        eventually(lambda: process.poll() is not None or done())


@together(
    r"\S*footfall demo --serve$",
    r"curl .*/api/",
    r"footfall (ask|check|pull|questions|report|sql|status|store merge)\b",
    r"footfall runs",
    r"footfall forget",
)
def test_the_demo_and_the_examples_for_its_folder(project, lines, monkeypatch):
    need("curl")
    del project.env["FOOTFALL_HOME"]
    shell, port, demo = Shell(project), free_port(), Project(project.root / "footfall-demo")
    shell.places = {".venv/bin/": "", ":4318": f":{port}", "NAME": "adoption", "ask --format": "ask totals --format"}
    (start,) = {shell.fill(line) for line in lines if " demo " in line}
    with shell.start(f"{start} --port {port}") as process:
        assert "Overview" in visit(port, process).text
        for line in (line for line in lines if line.startswith("curl")):
            assert '"rows"' in shell.run(line)

    monkeypatch.chdir(demo.root)
    for block in blocks(PAGES[REPOSITORY / "docs/sql.md"], "python"):
        demo.call(sys.executable, "-c", block).check_returncode()

    def run(*words):
        """In this process, since there are nearly a hundred."""
        done = CliRunner(catch_exceptions=False).invoke(footfall, words, env={"FOOTFALL_HOME": str(demo.home)})
        assert done.exit_code == 0, (words, done.output)
        assert words[0] != "ask" or "(no rows)" not in done.stdout, words
        return done

    for placeholder in ("ID", "OTHER"):
        shell.places[placeholder] = re.search(r"Saved as (.+)\.", run("ask", "adoption", "--save").stderr)[1]
    for line in (line for line in lines if line.startswith("footfall") and " demo " not in line):
        run(*shlex.split(shell.fill(line).partition(" > ")[0])[1:])
    assert {line.split()[2] for line in lines if line.startswith("footfall ask")} >= {
        path.stem for path in REPOSITORY.glob("analyzer/*/questions/catalogue/*.sql")
    }


@each(r"footfall init")
def test_init(project, line):
    project.write("shop/views.py", "def basket(request): ...")
    Shell(project).run(line)
    assert "shop.views:basket" in project.footfall("check").stdout


@each(r"(footfall run|env FOOTFALL_AGENT=1) .*(shop\.wsgi|worker\.py)$")
def test_starting_the_agent(shell, line):
    if "gunicorn" in line:
        with shell.start(line) as process:
            visit(shell.port, process)
    else:
        shell.run(line)
    assert spooled(shell.project) == 2


@together(r"footfall attach (4242|PID)$", r"footfall (at|de)tach --workers (4242|PID)$")
def test_attach_and_detach(shell, lines):
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    if os.geteuid() and scope.exists() and scope.read_text() != "0\n" and not os.environ.get("CI"):
        pytest.skip("this account may not trace a process that is not its child")
    with shell.start("gunicorn shop.wsgi") as process:
        visit(shell.port, process)
        shell.places = {"4242": process.pid, "PID": process.pid}
        for line in lines:
            before = spooled(shell.project)
            assert f"process {process.pid} {line.split()[1]}ed" in shell.run(line)
            visit(shell.port, process)
            assert spooled(shell.project) - before == (2 if "attach --workers" in line else 0), line


@together(r"export DJANGO_SETTINGS_MODULE=settings$", r"python prepare\.py$", r"footfall run .*django", r"python visit")
def test_the_tutorial(shell, lines):
    _, _, start, browse = lines
    helpdesk.install(shell.project)  # Takes the first two steps.
    shell.project.env["GUNICORN_CMD_ARGS"] = "--no-control-socket"
    shell.places = {"8000": shell.port}
    with shell.start(start) as process:
        wait_for_port(shell.port, process)
        shell.run(browse)
    assert shell.project.sql(f"{COUNT} WHERE name = 'ticket.view'") == [(6,)]


@together(r"footfall discover", r"footfall ingest")
def test_discover_and_ingest(shell, store, lines):
    log = "".join(f"2026-03-02 09:15:0{tab},123 INFO  [kim] ui.Tabs - opened tab {tab}\n" for tab in range(5))
    shell.places["FILE…"] = shell.project.write("logs/acme/app.log", log)
    for line in lines:
        shell.run(line)
    assert store.query(COUNT).rows == [(5,)]


@together(r"footfall serve$", r"curl .*/v1/events", r"footfall ship --protocol otlp$", r"export OTEL_\w+TRACES")
def test_sending_to_a_local_collector(shell, host, lines):
    need("curl")
    start, post, ship, *exports = lines
    sender = Shell(host)
    with serving(shell.project, *start.split()[2:]) as server:
        sender.places["localhost:4318"] = f"127.0.0.1:{server.port}"
        sender.run(post)
        sender.export("; ".join(exports))
        shop(host, 1)
        sender.run(ship)
        assert shell.project.sql(COUNT) == [(3,)]


TOKENS = take(r"export FOOTFALL_SEND_TOKEN=.* FOOTFALL_READ_TOKEN=")


@each(r"footfall serve --host")
def test_an_exposed_collector(shell, certificates, line):
    need("openssl")
    shell.places = {"0.0.0.0": "127.0.0.1", "fullchain.pem": certificates.server, "key.pem": certificates.server}
    shell.export(*TOKENS)
    reader = {"Authorization": f"Bearer {shell.project.env['FOOTFALL_READ_TOKEN']}"}
    with (
        serving(shell.project, *shlex.split(shell.fill(line))[2:]) as server,
        httpx.Client(verify=ssl.create_default_context(cafile=certificates.ca), trust_env=False, timeout=120) as client,
    ):
        statuses = [client.get(f"{server.url}/metrics", headers=headers).status_code for headers in ({}, reader)]
    assert statuses == [401, 200]


@together(r"export FOOTFALL_SEND_TOKEN=\.\.\.$", r"footfall ship .*--to https?://")
def test_shipping(shell, host, lines):
    export, *ships = lines
    collector, shell = shell.project, Shell(host)
    collector.env["FOOTFALL_SEND_TOKEN"] = token = uuid.uuid4().hex
    host.env["OTEL_EXPORTER_OTLP_HEADERS"] = f"x-team=blue,authorization=Bearer%20{token}"
    with serving(collector) as server, grpc_backend() as (grpc_url, received):
        shell.places = {"...": token, "http://otel-collector:4317": grpc_url}
        shell.places |= {"https://footfall.example.com": server.url, "https://otlp.example.com": server.url}
        shell.export(export)
        for line in ships:
            shop(host, 1)
            finish(shell, line, lambda: spooled(host) == 0)
        assert collector.sql(COUNT)[0][0] + len(spans_in(received)) == 2 * len(ships)


@together(r"footfall ship --to 'amqp", r"footfall consume")
def test_queues(shell, store, host, rabbitmq, lines):
    ship, *consumes = lines
    sender, queue = Shell(host), uuid.uuid4().hex
    url = rabbitmq.url(queue)
    shell.places = sender.places = {"amqps://user:password@broker.example.com/?queue=footfall": url, "NAME": "spans"}
    shell.project.write("footfall.toml", f'[[queue]]\nname = "spans"\nurl = "{url}"')
    rabbitmq.publish(queue)
    for number, line in enumerate(consumes, 1):
        shop(host, 1)
        finish(sender, ship, lambda: rabbitmq.waiting(queue))
        if "--held" in line:
            shell.run(f"FOOTFALL_KEY={KEY[::-1]} footfall consume")
        finish(shell, line, lambda number=number: store.query(COUNT).rows == [(2 * number,)])
        assert store.query(COUNT).rows == [(2 * number,)], line


@together(r"footfall store copy", r"footfall store grants")
def test_moving_to_a_server(shell, server_url, lines):
    shop(shell.project, 1)
    assert shell.project.sql(COUNT) == [(2,)]
    shell.project.env["FOOTFALL_CLICKHOUSE_URL"] = server_url.format(database=f"test_{uuid.uuid4().hex}")
    assert "footfall_analyst" in shell.run("\n".join(lines))
    assert shell.project.sql(COUNT) == [(2,)]


@together(r".*tar --create", r".*tar --extract", r"FOOTFALL_HOME=restored")
def test_a_backup_with_the_key_in_the_environment(shell, lines):
    shop(shell.project, 1)
    assert shell.project.sql(COUNT) == [(2,)]
    assert "checkout" in shell.run("\n".join(lines))
    keyless = shell.project.env | {"FOOTFALL_HOME": "restored", "FOOTFALL_KEY": ""}
    assert "FOOTFALL_KEY" in shell.project.footfall("forget", "--user", "bo", env=keyless, status=2).stderr
    assert (shell.project.root / "footfall-backup.tar").stat().st_mode & 0o077 == 0


@together(r"make (demo|schemas|slim)$", r"pip install", r".venv/bin/python -m tests\.")
def test_building_in_a_copy_of_the_repository(repository, lines):
    """The test's environment stands in for .venv, so pip may only work out what it would install."""
    need("make")
    shell = Shell(Project(repository))
    shell.project.write(".venv/plain", "")
    shell.project.env |= {"PIP_DRY_RUN": "1", "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "FOOTFALL_HOME": ""}
    shell.places = {".venv/bin/": "", "make ": f"make INSTALL=true BIN={Path(FOOTFALL).parent} "}
    made = ("footfall-demo/logs/*", "schemas/*.json", "dist/*slim*.whl", "tests/fixtures/*.tar.xz")
    for path in [path for pattern in made for path in repository.glob(pattern)]:
        path.unlink()
    for line in lines:
        shell.run(line)
    assert [pattern for pattern in made if not any(repository.glob(pattern))] == []


@each(r"make (test|lint|benchmarks|soak|constraints)$|\.ci/run$|.venv/bin/python -m benchmarks")
def test_what_is_too_long_to_run_or_runs_this_suite_is_at_least_there(project, line):
    if line.startswith("make"):
        assert project.call(need("make"), "--dry-run", *line.split()[1:], cwd=REPOSITORY).returncode == 0
    else:
        assert any(REPOSITORY.glob("/".join(line.split()[2:] or [line]) + "*"))
