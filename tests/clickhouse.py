"""A real ClickHouse server on loopback, run from the embedded engine's library in a process of its own."""

import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress

PASSWORD = "owner-test-password"
READER_PASSWORD = "reader-test-password"

LISTEN = """
import os, chdb._chdb
chdb._chdb.query(
    "SYSTEM START LISTEN HTTP; SYSTEM START LISTEN TCP;"
    "SELECT sleepEachRow(1) FROM numbers(7200) SETTINGS max_block_size = 1 FORMAT Null",
    "TabSeparated",
    path=os.path.abspath("data"),
)
"""
CONFIG = """
<clickhouse>
    <listen_host>127.0.0.1</listen_host>
    <http_port>{http}</http_port>
    <tcp_port>{tcp}</tcp_port>
    <users_config>users.xml</users_config>
    <remote_servers><fleet>{shards}</fleet></remote_servers>
</clickhouse>
"""
SHARD = (
    "<shard><replica><host>127.0.0.1</host><port>{}</port><user>owner</user><password>{}</password></replica></shard>"
)
USERS = f"""
<clickhouse>
    <profiles><default/></profiles>
    <quotas><default/></quotas>
    <users>
        <default><password/><profile>default</profile></default>
        <owner><password>{PASSWORD}</password><profile>default</profile></owner>
        <reader>
            <password>{READER_PASSWORD}</password>
            <profile>default</profile>
            <grants>{{grants}}</grants>
        </reader>
    </users>
</clickhouse>
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class ClickHouse:
    """Give `url()` to FOOTFALL_CLICKHOUSE_URL. After `kill`, `start` brings back the same data on the same ports."""

    def __init__(self, folder):
        self.folder = folder
        self.http, self.tcp = free_port(), free_port()
        self.cluster = [self]
        self.grants = ["GRANT SELECT ON footfall.*"]
        self.process = None

    def url(self, database="footfall", user="owner"):
        password = READER_PASSWORD if user == "reader" else PASSWORD
        return f"http://{user}:{password}@127.0.0.1:{self.http}/{database}"

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        shards = "".join(SHARD.format(server.tcp, PASSWORD) for server in self.cluster)
        grants = "".join(f"<query>{grant}</query>" for grant in self.grants)
        (self.folder / "config.xml").write_text(CONFIG.format(http=self.http, tcp=self.tcp, shards=shards))
        (self.folder / "users.xml").write_text(USERS.format(grants=grants))
        self.process = subprocess.Popen([sys.executable, "-c", LISTEN], cwd=self.folder)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(1200):
            assert self.process.poll() is None, "ClickHouse exited"
            with suppress(OSError), opener.open(f"http://127.0.0.1:{self.http}/ping", timeout=5):
                socket.create_connection(("127.0.0.1", self.tcp)).close()
                return
            time.sleep(0.05)
        raise TimeoutError("ClickHouse did not start")

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


@contextmanager
def cluster(folder, shards=2):
    """Servers that together form the cluster named `fleet`."""
    servers = [ClickHouse(folder / f"shard{number}") for number in range(shards)]
    with ExitStack() as running:
        for server in servers:
            server.cluster = servers
            running.enter_context(server)
        yield servers
