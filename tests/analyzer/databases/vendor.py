"""A vendor's customer databases, as SQLite files in a project."""

import sqlite3
from contextlib import closing

from footfall_analyzer.config import read_config
from footfall_analyzer.workspace import workspace_on

SCHEMA = "CREATE TABLE users (name); CREATE TABLE settings (user_name, name, value);"
COMPACT = """
[[database.query]]
name = "compact"
sql = "SELECT user_name AS user, value FROM settings WHERE name = 'compact'"
total = "SELECT count(*) FROM users"
"""
FOUND = '[[database]]\nname = "saas"\nservers = ["sqlite:///data"]\npattern = "{customer}.db"\n'


def customer_database(project, customer, settings=(), users=0):
    """Make or replace data/CUSTOMER.db. `settings` are rows of (user, name, value)."""
    path = project.write(f"data/{customer}.db", b"")
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(f"PRAGMA synchronous = OFF; {SCHEMA}")
        database.executemany("INSERT INTO users VALUES (?)", [(f"operator{number}",) for number in range(users)])
        database.executemany("INSERT INTO settings VALUES (?, ?, ?)", settings)
    return path


def configured(project, store, text):
    return workspace_on(store, read_config(project.write("footfall.toml", text)))


def query(sql, name="q", more=""):
    return f"[[database.query]]\nname = '{name}'\nsql = '''{sql} '''\n{more}\n"


def stored(store, columns="name, value"):
    return sorted(store.query(f"SELECT {columns} FROM settings").rows)
