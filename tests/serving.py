"""`footfall serve` on a free loopback port."""

import http.client
import json
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    url: str

    @property
    def port(self):
        return urlsplit(self.url).port

    def http(self, path, body=None, method=None, **headers):
        """A GET, or with a body a POST: bytes as they are, anything else as JSON. `_` in a header's name means `-`."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        sent = {} if body is None else {"content-type": "application/json"}
        sent |= {name.replace("_", "-"): value for name, value in headers.items()}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method or ("GET" if body is None else "POST"), path, data, sent)
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def serving(project, *options):
    """Pass `"--port", server.port` to start one again where another was."""
    with (
        tempfile.NamedTemporaryFile(suffix=".log") as log,
        project.start("serve", "--port", 0, *options, stderr=log) as process,
    ):
        try:
            yield Server(process, Path(log.name), _announced_url(process, Path(log.name)))
        except BaseException as error:
            error.add_note(f"The server's log:\n{Path(log.name).read_text()}")
            raise
        finally:
            process.kill()


def _announced_url(process, log):
    while process.poll() is None:
        for line in log.read_text().splitlines(keepends=True):
            if '"listening"' in line and line.endswith("\n"):
                return json.loads(line)["url"]
        time.sleep(0.02)
    raise AssertionError(f"serve exited with status {process.returncode}")
