"""Runs what docker-compose.yml runs, without Docker: each service as a process, with its names mapped to loopback."""

import re
import subprocess
import sys
from contextlib import ExitStack

import yaml

from footfall_analyzer.store import Store
from tests.clickhouse import free_port
from tests.project import REPOSITORY
from tests.waiting import eventually

COMPOSE = (REPOSITORY / "docker-compose.yml").read_text()
SECRETS = {"FOOTFALL_KEY": "k" * 32, "FOOTFALL_READ_TOKEN": "r" * 16, "FOOTFALL_SEND_TOKEN": "s" * 16}


def test_no_secret_has_a_default():
    assert set(re.findall(r"\$\{(\w+):\?", COMPOSE)) == set(re.findall(r"\$\{(\w+)", COMPOSE))
    assert ":-" not in COMPOSE


def test_the_services_become_healthy_and_spans_reach_clickhouse(project, server_url):
    url, port = server_url.format(database="compose"), str(free_port())
    text = re.sub(r"http://footfall:\S+@clickhouse:8123/footfall", "CLICKHOUSE", COMPOSE)
    text = re.sub(r"\$\{(\w+).*?}", lambda variable: SECRETS.get(variable[1], ""), text)
    places = {"//collector:": "//127.0.0.1:", "0.0.0.0": "127.0.0.1", "4318": port, "/src/": f"{REPOSITORY}/"}
    for inside, here in (places | {"/var/lib/footfall": str(project.home), ": CLICKHOUSE": f": {url}"}).items():
        text = text.replace(inside, here)
    services = yaml.safe_load(text.replace(" python,", f" {sys.executable},"))["services"]

    with ExitStack() as running:
        for name in ("collector", "helpdesk", "shipper"):
            service = services[name]
            home = {} if "volumes" in service else {"FOOTFALL_HOME": str(project.root / name)}
            environment = project.env | home | service["environment"]
            process = running.enter_context(project.start(*service["command"], env=environment))
            running.callback(process.kill)
            if check := service.get("healthcheck"):
                eventually(lambda check=check: not subprocess.run(check["test"][1:], capture_output=True).returncode)
        with Store(project.root / "analyst", url) as store:
            eventually(lambda: store.query("SELECT 1 FROM events WHERE name = 'tab.open' AND user != ''").rows)
            assert store.query("SELECT DISTINCT source, service FROM events").rows == [("agent", "helpdesk-demo")]
