"""PostgreSQL and MariaDB from the system's packages, each on a free port of the loopback."""

import glob
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.clickhouse import free_port
from tests.project import need

# Neither server runs as root, and the user in its place may not be able to enter pytest's folders or the checkout.
_AS_NOBODY = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}


class Server:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()

    def url(self, database="", login="admin"):
        return f"{self.kind}://{login}@127.0.0.1:{self.port}/{database}"

    def run(self, script, database=None, check=True):
        """Run SQL as the administrator, with the server's own client."""
        done = subprocess.run(self.client(database), input=script, capture_output=True, text=True, timeout=60)
        assert not check or done.returncode == 0, done.stderr
        return done

    def create(self, database, script):
        self.run(f"CREATE DATABASE {database};")
        self.run(script, database)


class PostgreSQL(Server):
    kind, stop = "postgresql", signal.SIGINT
    sleep = "SELECT pg_sleep(60) AS value"

    def commands(self):
        path = os.pathsep.join([*sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True), os.environ["PATH"]])
        data = self.folder / "data"
        yield [need("initdb", path), "-D", data, "-U", "admin", "-E", "UTF8", "--no-locale", "--no-sync"]
        (data / "pg_hba.conf").write_text(
            "host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )
        yield [need("postgres", path), "-D", data, "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]

    def client(self, database):
        return [need("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", self.url(database or "postgres")]

    def set_password(self, account, password):
        self.run(f"ALTER ROLE {account} PASSWORD '{password}'")


class MariaDB(Server):
    kind, stop = "mariadb", signal.SIGTERM
    sleep = "SELECT count(*) AS value FROM seq_1_to_100000000000 WHERE seq % 7 = 8"

    def commands(self):
        path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
        options = ["--no-defaults", f"--datadir={self.folder}/data", "--innodb-log-file-size=8M", "--skip-name-resolve"]
        yield [need("mariadb-install-db", path), *options, "--skip-test-db"]
        (self.folder / "init.sql").write_text("CREATE USER admin;\nGRANT ALL ON *.* TO admin WITH GRANT OPTION;\n")
        yield [
            *(need("mariadbd", path), *options, "--bind-address=127.0.0.1", f"--port={self.port}"),
            *(f"--socket={self.folder}/socket", f"--init-file={self.folder}/init.sql", "--skip-ssl"),
        ]

    def client(self, database):
        login = ["-uadmin", "-h127.0.0.1", f"-P{self.port}", "--skip-ssl", "--default-character-set=utf8mb4"]
        return [need("mariadb"), "--no-defaults", "-N", *login, *filter(None, [database])]

    def set_password(self, account, password):
        self.run(f"ALTER USER {account} IDENTIFIED BY '{password}' ACCOUNT UNLOCK")


@contextmanager
def running(kind):
    with tempfile.TemporaryDirectory(prefix="footfall-") as name, open(Path(name, "log"), "w") as log:
        if _AS_NOBODY:
            shutil.chown(name, "nobody")
        server = kind(Path(name))
        options = {"cwd": name, "stdout": log, "stderr": log, **_AS_NOBODY}
        commands = server.commands()
        assert subprocess.run(next(commands), timeout=120, **options).returncode == 0, Path(log.name).read_text()
        with subprocess.Popen(next(commands), **options) as process:
            try:
                deadline = time.monotonic() + 60
                while server.run("SELECT 1", check=False).returncode:
                    assert process.poll() is None, Path(log.name).read_text()
                    assert time.monotonic() < deadline, Path(log.name).read_text()
                    time.sleep(0.1)
                yield server
            finally:
                process.send_signal(server.stop)
