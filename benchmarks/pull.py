"""`footfall pull` on 200 SQLite databases, against a script that reads and hashes the same rows and stores nothing."""

import argparse
import hmac
import random
import sqlite3
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from sqlalchemy import NullPool, create_engine

from benchmarks.timing import best_of, run
from footfall_analyzer.questions import Request, ask
from footfall_analyzer.workspace import open_workspace
from tests.project import FOOTFALL

DATABASES = 200
SETTINGS = ["compact", "language", "layout", "sound", "theme"]
TOTAL = "SELECT count(*) FROM users"
QUERIES = {name: f"SELECT user_name AS user, value FROM settings WHERE name = '{name}'" for name in SETTINGS}
CONFIG = '[[database]]\nname = "saas"\nservers = ["sqlite:///."]\npattern = "{customer}.db"\n' + "".join(
    f'[[database.query]]\nname = "{name}"\nsql = "{sql}"\ntotal = "{TOTAL}"\n' for name, sql in QUERIES.items()
)


def write_databases(folder: Path, databases: int, users: int) -> int:
    """Half of the users have changed each setting."""
    dice, count = random.Random(1), 0
    names = [f"user{number}" for number in range(users)]
    for number in range(databases):
        rows = [(user, name, dice.choice("abc")) for name in SETTINGS for user in dice.sample(names, users // 2)]
        count += len(rows)
        with closing(sqlite3.connect(folder / f"customer{number}.db")) as database, database:
            database.executescript(
                "PRAGMA synchronous = OFF; CREATE TABLE users (name); CREATE TABLE settings (user_name, name, value);"
            )
            database.executemany("INSERT INTO users VALUES (?)", zip(names))
            database.executemany("INSERT INTO settings VALUES (?, ?, ?)", rows)
    (folder / "footfall.toml").write_text(CONFIG)
    return count


def plain_script(folder: Path) -> int:
    count = 0
    for path in folder.glob("*.db"):
        with create_engine(f"sqlite:///{path}", poolclass=NullPool).connect() as connection:
            for sql in QUERIES.values():
                connection.exec_driver_sql(TOTAL).all()
                rows = connection.exec_driver_sql(sql).all()
                count += len([(hmac.digest(b"key", user.encode(), "sha256"), value) for user, value in rows])
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    databases = max(1, int(DATABASES * parser.parse_args().scale))
    print("| Databases | Values | footfall pull | again | Plain script | `setting` | `setups` |\n" + "|---" * 7 + "|")
    for users in (100, 2000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            values = write_databases(folder, databases, users)
            cells = [str(run(folder, FOOTFALL, "pull")) for _ in range(2)]
            started = time.perf_counter()
            assert plain_script(folder) == values
            times = [time.perf_counter() - started]
            with open_workspace(folder / "footfall.toml", folder / ".footfall") as workspace:
                assert workspace.store.query("SELECT count() FROM settings").rows == [(values,)]
                requests = Request("setting", {"name": "compact"}), Request("setups")
                times += (best_of(3, partial(ask, workspace, request))[0] for request in requests)
            cells += (f"{seconds:.2f} s" for seconds in times)
        print(f"| {databases} | {values:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
