"""What the Django preset adds to a django-helpdesk request, and what 500 pointcuts add to its start."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.agent import helpdesk
from tests.project import FOOTFALL, Project

# The difference is far smaller than that between two processes, so one process turns the agent on and off.
# Each switch makes Python specialise all code again, so the first requests after it are left out.
REQUESTS = """
import django, statistics, sys, time
django.setup()
from django.contrib.auth.models import User
from django.test import Client
from footfall.launch import settings
from footfall_agent import boot
client = Client(SERVER_NAME="acme.localhost", HTTP_USER_AGENT="Mozilla/5.0 Firefox/140.0", HTTP_ACCEPT_LANGUAGE="nl")
client.force_login(User.objects.get(username="bo"))
def request():
    started = time.process_time()
    assert client.get("/tickets/1/").status_code == 200
    return time.process_time() - started
for _ in range(int(sys.argv[1])):
    for request_to_agent in (None, settings(None)):
        boot.serve(request_to_agent)
        print(statistics.median([request() for _ in range(50)][25:]), end=" ")
    print()
"""
START = "import django; django.setup(); import urls"
FUNCTIONS = f"""
{START}
import gc, types
found = {{f"{{f.__module__}}:{{f.__qualname__}}" for f in gc.get_objects() if type(f) is types.FunctionType}}
names = sorted(name for name in found if name.startswith(("helpdesk.", "rest_framework.")) and "<" not in name)
print(*names[:500])
"""


def seconds(project: Project, *command: str) -> float:
    started = time.perf_counter()
    project.call(*command).check_returncode()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    rounds = max(3, int(30 * parser.parse_args().scale))
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        helpdesk.install(project)
        project.write("pointcuts.toml", '[agent]\npresets = ["django"]')
        done = project.call(sys.executable, "-c", REQUESTS, rounds)
        assert done.returncode == 0, done.stderr
        pairs = [tuple(map(float, line.split())) for line in done.stdout.splitlines()]
        bare, added = statistics.median(a for a, _ in pairs), statistics.median(b - a for a, b in pairs)
        print("| django-helpdesk | Without | Added |\n|---|---|---|")
        print(f"| a request, with the preset | {bare * 1000:.2f} ms | {added * 1000:.3f} ms, {added / bare:.1%} |")

        targets = project.call(sys.executable, "-c", FUNCTIONS).stdout.split()
        entries = (f'[[pointcut]]\ntarget = "{name}"\ncapture = {{ found = "result is None" }}\n' for name in targets)
        project.write("pointcuts.toml", "".join(entries))
        python = (sys.executable, "-c", START)
        starts = [(seconds(project, *python), seconds(project, FOOTFALL, "run", "--", *python)) for _ in range(rounds)]
        bare, observed = map(min, zip(*starts, strict=True))
        print(
            f"| its start, with {len(targets)} pointcuts | {bare * 1000:.0f} ms | {(observed - bare) * 1000:.0f} ms |"
        )


if __name__ == "__main__":
    main()
