"""The manual's limits: at one the work succeeds, and one past it is refused, both in bounded time and memory.

The cases that take several seconds run only with FOOTFALL_THOROUGH=1.
"""

import json
import os
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

import pytest

from footfall_agent.spool.chunks import CONTENT_TYPE, Chunk
from tests.collector.serve.samples import chunk, export, span
from tests.faults.vitals import memory_mib
from tests.project import FOOTFALL, Project
from tests.serving import serving

THOROUGH = bool(os.environ.get("FOOTFALL_THOROUGH"))
MAX_SECONDS = 60
MAX_MIB = 2048
MIB = 1 << 20

# The engine reserves far more address space than it uses, so memory is measured instead of capped.
MEASURED = f"""
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], timeout={MAX_SECONDS}).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
sys.exit(status)
"""


@dataclass
class Limit:
    """`attempt` makes something of a size. It returns the command to run, or the request to send."""

    name: str
    size: int
    attempt: Callable
    refusal: str
    costly: bool = False


def cases(*limits):
    chosen = [limit for limit in limits if THOROUGH or not limit.costly]
    return pytest.mark.parametrize("limit", chosen, ids=[limit.name for limit in chosen])


def file(name, text, *command):
    def attempt(project, size):
        project.write("app.py", "def work(a): pass")
        project.write(name, text(size).encode())
        return command

    return attempt


def pointcuts(text):
    return file("pointcuts.toml", lambda size: text(size, "[[pointcut]]\ntarget = 'app:work'\n"), "check")


def config(text):
    return file("footfall.toml", text, "sql", "SELECT count() FROM events, intervals")


def question(text, *command):
    return file("questions/mine.sql", text, "ask", "mine", *command)


def parameter(kind, value):
    def attempt(project, size):
        project.write("questions/mine.sql", f"/* title = 'Mine'\nparameters.a.type = '{kind}' */ SELECT length({{a}})")
        return "ask", "mine", "--param", f"a={value(size)}"

    return attempt


def chain(project, size):
    for link in range(size):
        project.write(f"questions/q{link}.sql", f"/* title = 'Q'\nuses.next = 'q{link + 1}' */ SELECT * FROM next")
    project.write(f"questions/q{size}.sql", "/* title = 'Q' */ SELECT 1 AS one")
    return "ask", "q0"


def log(rules):
    def attempt(project, size):
        project.write("app.log", "2026-03-02T09:00:00Z " + "a" * 10_000 + " e1\n")
        layout = "[[log]]\nname = 'app'\npaths = 'app.log'\npattern = '^(?P<timestamp>\\S+) (?P<message>.*)'\n"
        project.write("footfall.toml", layout + "timestamp = 'iso'\n" + rules(size))
        return ("ingest",)

    return attempt


def database(select):
    def attempt(project, size):
        with closing(sqlite3.connect(project.root / "acme.db")) as connection:
            connection.execute("PRAGMA user_version = 1")
        numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {size})"
        source = "[[database]]\nname = 'saas'\nurls.acme = 'sqlite:///acme.db'\n[[database.query]]\nname = 'a'\n"
        project.write("footfall.toml", f'{source}sql = "{numbers} {select}"')
        return ("pull",)

    return attempt


def repeated(text):
    return lambda count: "".join(text.replace("#", str(number)) + "\n" for number in range(count))


INTERVAL = "[[interval]]\nname = 'i#'\nstart = 'open#'\nend = 'close#'"
SCHEDULE = "[[schedule]]\nname = 's#'\ncron = '0 6 * * *'\nquestion = 'adoption'"
RULE = "[[log.event]]\nname = 'e#'\npattern = 'e#'"


@cases(
    Limit("pointcuts.toml", 4 * MIB, pointcuts(lambda n, entry: entry.ljust(n, "#")), "4 MiB"),
    Limit("expression", 500, pointcuts(lambda n, entry: f"{entry}when = '{('not ' * 124 + 'a').ljust(n)}'"), "500"),
    Limit("footfall.toml", 16 * MIB, config(lambda n: "#" * n), "16 MiB", costly=True),
    Limit("customers", 20_000, config(repeated("customers.known.c#.aliases = ['a#']")), "20000", costly=True),
    Limit("group", 8, config(lambda n: f"customers.known.a.groups = ['{'/'.join('g' * n)}']"), "8 levels", costly=True),
    Limit("features", 100, config(repeated("[[feature]]\nname = 'f#'\nevents = ['e#']")), "100", costly=True),
    Limit("intervals", 200, config(repeated(INTERVAL)), "200", costly=True),
    Limit(
        "starts",
        40,
        config(lambda n: f"{INTERVAL.replace("'open#'", str([f'e{i}' for i in range(n)]))}"),
        "40",
        costly=True,
    ),
    Limit("schedules", 1000, file("footfall.toml", repeated(SCHEDULE), "check"), "1,000", costly=True),
    Limit(
        "question",
        100_000,
        question(lambda n: ("/* title = 'Mine' */ SELECT 1 IN (" + "1," * 49_000).ljust(n - 2) + "1)"),
        "100 kB",
        costly=True,
    ),
    Limit("uses", 32, chain, "32"),
    Limit("parameter", 10_000, parameter("text", lambda n: "'" * n), "10,000", costly=True),
    Limit("list", 1000, parameter("list", lambda n: ",".join(map(str, range(n)))), "1,000", costly=True),
    Limit(
        "result",
        1_000_000,
        lambda _, n: ("sql", f"SELECT * FROM numbers({n})", "--format", "csv"),
        "1.00 million",
        costly=True,
    ),
    Limit("rules", 1000, log(repeated(RULE)), "1000", costly=True),
    Limit(
        "pattern", 10_000, log(lambda n: RULE.replace("pattern = 'e#'", f"pattern = '{'a' * n}'")), "10000", costly=True
    ),
    Limit("repeat", 1000, log(lambda n: RULE.replace("pattern = 'e#'", f"pattern = 'a{{{n}}}'")), "1000", costly=True),
    Limit("rows", 2_000_000, database("SELECT i AS user, 1 AS value FROM n"), "2,000,000", costly=True),
    Limit("settings", 10_000, database("SELECT 'a' AS user, i AS name, 1 AS value FROM n"), "10,000", costly=True),
)
def test_a_command_works_at_a_limit_and_refuses_past_it(project, limit):
    def run(size):
        done = project.call(sys.executable, "-c", MEASURED, FOOTFALL, *limit.attempt(project, size))
        assert "Traceback" not in done.stderr
        assert int(done.stdout.split()[-1]) < MAX_MIB
        return done

    at = run(limit.size)
    assert at.returncode == 0, at.stderr
    past = run(limit.size + 1)
    assert past.returncode in (1, 2)
    assert limit.refusal in past.stderr


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(Project(tmp_path_factory.mktemp("collector"))) as server:
        yield server


def event(**fields):
    return "/v1/events", {"name": "a"} | fields, "application/json"


def spans(*each):
    return "/v1/traces", export("protobuf", each), "application/x-protobuf"


def many_spans(count):
    """Protobuf messages that are joined make one."""
    path, thousand, kind = spans(*(span("a") for _ in range(1000)))
    return path, thousand * (count // 1000) + spans(*[span("a")] * (count % 1000))[1], kind


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


def full_chunk(size):
    spans = size // len(Chunk.parse(chunk("a", 1)).records) - 20
    nearly = Chunk.parse(chunk("a", spans))
    return "/v1/spool", bytes(replace(nearly, records=nearly.records + bytes(size - len(bytes(nearly))))), CONTENT_TYPE


@cases(
    Limit("events", 10_000, lambda n: ("/v1/events", [{"name": "a"}] * n, "application/json"), "10000"),
    Limit("attributes", 256, lambda n: event(properties=dict.fromkeys(range(n), "é" * 4000)), "256"),
    Limit("nesting", 8, lambda n: event(properties=nested(n)), "8 levels"),
    Limit("name", 512, lambda n: event(name="é" * n), "512"),
    Limit("attribute name", 512, lambda n: event(properties={"é" * n: 1}), "512"),
    Limit("value", 8192, lambda n: event(properties={"a": "é" * n}), "8192"),
    Limit("span attributes", 1024, lambda n: spans(span("a", {f"a{i}": i for i in range(n)})), "1024"),
    Limit(
        "span body", 16 * MIB, lambda n: ("/v1/traces", export("json", [span("a")]).ljust(n), "application/json"), "16"
    ),
    Limit("spans", 250_000, many_spans, "250,000", costly=True),
    Limit("chunk", 32 * MIB, full_chunk, "32", costly=True),
)
@pytest.mark.timeout(MAX_SECONDS)
def test_the_collector_stores_at_a_limit_and_refuses_past_it(server, limit):
    def send(size):
        path, body, kind = limit.attempt(size)
        return server.http(path, body, content_type=kind)

    at = send(limit.size)
    assert (at.status, at.body) in [(200, b""), (200, b"{}"), (204, b"")]
    assert limit.refusal.encode() in send(limit.size + 1).body
    assert memory_mib(server.process.pid, "VmHWM") < MAX_MIB
