"""Real web servers on a loopback socket that the test opens for them."""

import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.project import FOOTFALL

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


def gunicorn(application, *options):
    return ["gunicorn", "--bind", "fd://{fd}", "--no-control-socket", "--workers", "2", *options, application]


def uvicorn(application, *options):
    return ["uvicorn", "--fd", "{fd}", *options, application]


@contextmanager
def serving(project, server, observed=True):
    """Gives a function that makes a browser, with cookies of its own."""
    with socket.create_server(("127.0.0.1", 0)) as listener, open(project.root / "server.log", "w+") as log:
        command = [FOOTFALL, "run", "--"] * observed + [sys.executable, "-m"]
        command += [word.format(fd=listener.fileno()) for word in server]
        options = {
            "cwd": project.root,
            "env": project.env,
            "pass_fds": [listener.fileno()],
            "stdout": log,
            "stderr": log,
        }
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        headers = {
            "host": "localhost",
            "user-agent": FIREFOX,
            "accept-language": "nl-NL,nl;q=0.9",
            "connection": "close",
        }
        with subprocess.Popen(command, **options) as process:
            try:
                yield lambda: httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)
            except BaseException as error:
                log.seek(0)
                error.add_note(f"The server's log:\n{log.read()}")
                raise
            finally:
                process.terminate()
