"""The customers' databases, as they were on a given day."""

import sqlite3
from contextlib import closing
from pathlib import Path

from footfall.demo.population import CUSTOMERS, operators

_TABLES = """
CREATE TABLE users (name, permissions);
CREATE TABLE settings (user_name, name, value);
CREATE TABLE installation (name, value);
"""


def write_databases(folder: Path, days_ago: int) -> None:
    folder.mkdir(exist_ok=True)
    for customer in CUSTOMERS:
        present = [each for each in operators() if each.customer is customer and each.chance_of_visit(days_ago)]
        users = [(each.name, "read,write,report,configure" if each.is_manager else "read,write") for each in present]
        settings = [(each.name, *setting) for each in present for setting in each.settings.items()]
        installation = [("knowledge language", customer.language), *(("module", name) for name in customer.bought)]
        path = folder / f"{customer.name}.db"
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript(f"PRAGMA synchronous = OFF; {_TABLES}")
            database.executemany("INSERT INTO users VALUES (?, ?)", users)
            database.executemany("INSERT INTO settings VALUES (?, ?, ?)", settings)
            database.executemany("INSERT INTO installation VALUES (?, ?)", installation)
