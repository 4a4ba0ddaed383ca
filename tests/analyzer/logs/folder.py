"""A folder of logs that is ingested in this process, beside others in the same store."""

import uuid

from footfall_analyzer.config import read_config
from footfall_analyzer.logs.ingest import ingest
from footfall_analyzer.logs.selection import Selection

HEADER = r"^(?P<timestamp>\S+ \S+) (?P<level>\w+) +\[(?P<user>[^\]]*)\] (?P<logger>\S+) - (?P<message>.*)$"
LAYOUT = f"pattern = '{HEADER}'\ntimestamp = '%Y-%m-%d %H:%M:%S,%f'\n"
RULES = r"""
[[log.event]]
name = "open"
pattern = '^opened tab (?P<tab>\d+)$'
[[log.event]]
name = "failure"
multiline = true
pattern = '(?s).*Caused by: (?P<cause>[\w.]+)'
"""


def line(message, clock="09:00:00", user="kim", day="2026-03-02"):
    return f"{day} {clock},000 INFO  [{user}] ui.Tabs - {message}\n"


def opens(*tabs):
    return "".join(line(f"opened tab {tab}", f"09:{tab // 60 % 60:02}:{tab % 60:02}") for tab in tabs)


def table(name="app", layout=LAYOUT, more="", rules=RULES, paths="logs/{customer}"):
    return f"[[log]]\nname = '{name}'\npaths = '{paths}'\n{layout}\n{more}\n{rules}"


class Logs:
    def __init__(self, store, root):
        self.store = store
        self.root = root
        self.name = uuid.uuid4().hex
        self.configure()

    def configure(self, **parts):
        (self.root / "footfall.toml").write_text(table(**{"name": self.name} | parts), encoding="utf-8")

    @property
    def config(self):
        return read_config(self.root / "footfall.toml")

    def path(self, name):
        path = self.root / "logs" / (name if "/" in name else f"acme/{name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name, content, mode="wb"):
        with self.path(name).open(mode) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        return self.path(name)

    def append(self, name, content):
        return self.write(name, content, "ab")

    def ingest(self, **selection):
        return ingest(self.store, self.config, Selection(**selection))

    def rows(self, columns, table="events", where="1"):
        sql = f"SELECT {columns} FROM {table} WHERE startsWith(service, '{self.name}') AND {where} ORDER BY ALL"
        return [row if len(row) > 1 else row[0] for row in self.store.query(sql).rows]

    def tabs(self, **selection):
        self.ingest(**selection)
        return self.rows("toUInt32(attributes['tab'])", where="name = 'open'")

    def times(self):
        self.ingest()
        return [time.removesuffix(".000000") for _, time in self.rows("position, toString(time)")]

    def losses(self):
        return self.rows("origin, reason, count", "losses FINAL", "count > 0")
