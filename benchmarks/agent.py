"""What a span costs the host, beside other agents; what each feature costs; start-up; and memory.

Each figure is CPU time in the host, background threads and the final flush included. The peers deliver to a mock on
the loopback interface, with their telemetry off. wrapture, ddtrace and Logfire are measured if the interpreter that
--peers names has them.
"""

import argparse
import json
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.timing import best_of
from footfall_agent.spool.reader import Spool
from tests.project import FOOTFALL, Project

APP = """
def search(query): return query
def request(user, act): return act()
def describe(arguments): return {"query": arguments["query"]}
class Card:
    def save(self, query): return query
def pages(query): yield from (1, 2, 3)
async def fetch(query): return query
def fail(query): raise KeyError(query)
def report(kind, rows=20, wide=True, share=0.5, language="nl"): return kind
"""

# Calls come in rounds, with a flush after each, so that no peer's queue overflows and every span is delivered.
TIMED = """
import app, json, sys, time
def flush(): pass
{setup}
def measure(function={function}, rounds=int(sys.argv[1]) // 500):
    started = time.process_time()
    for _ in range(rounds):
        for number in range(500): function({argument})
        flush()
    return (time.process_time() - started) / rounds / 500
measure(rounds=1)
print(json.dumps({call} * 1e6))
"""

PEERS = {
    "wrapt with the OpenTelemetry SDK": """
import wrapt
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
tracer, flush = provider.get_tracer("app"), provider.force_flush
def traced(wrapped, instance, args, kwargs):
    with tracer.start_as_current_span("search", attributes={"query": args[0]}): return wrapped(*args, **kwargs)
wrapt.wrap_function_wrapper(app, "search", traced)
""",
    "wrapture, to JSON Lines": """
import wrapture
flush = wrapture.add_sink(wrapture.JSONLines("wrapture.jsonl")).flush
wrapture.binding(app, "search", capture_result="none").apply()
""",
    "ddtrace": """
from ddtrace.trace import tracer
def traced(query, search=app.search):
    with tracer.trace("search") as span:
        span.set_tag("query", query)
        return search(query)
app.search, flush = traced, tracer.flush
""",
    "Logfire": """
import logfire
logfire.configure(send_to_logfire=False, console=False, metrics=False)
app.search, flush = logfire.instrument("search")(app.search), logfire.force_flush
""",
}
QUIET_PEERS = dict.fromkeys(
    [
        "DD_INSTRUMENTATION_TELEMETRY_ENABLED",
        "DD_REMOTE_CONFIGURATION_ENABLED",
        "DD_CRASHTRACKING_ENABLED",
        "DD_RUNTIME_METRICS_ENABLED",
        "DD_TRACE_STARTUP_LOGS",
        "LOGFIRE_SEND_TO_LOGFIRE",
    ],
    "false",
) | {"OTEL_METRICS_EXPORTER": "none", "OTEL_LOGS_EXPORTER": "none", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}

SEARCH = '[[pointcut]]\nname = "search"\ntarget = "app:search"\n'
CAPTURE = 'capture = { query = "query" }\n'
FIVE = "capture = { " + ", ".join(f'{name} = "{name}"' for name in ("kind", "rows", "wide", "share", "language")) + " }"
CAUGHT = "def caught(query):\n    try: {}\n    except (KeyError, StopIteration): pass"
IN_REQUEST = {"call": "app.request('annika', measure)"}
FEATURES: dict[str, tuple[str, dict[str, str]]] = {
    "an unmatched function": ('[[pointcut]]\ntarget = "app:request"', {}),
    "no attribute": (SEARCH, {}),
    "a string that is never the same": (SEARCH + CAPTURE, {"argument": "str(time.monotonic_ns())"}),
    "a number from the result": (SEARCH + 'capture = { hits = "len(result)" }', {}),
    "five captures": (f'[[pointcut]]\ntarget = "app:report"\n{FIVE}', {"function": "app.report"}),
    "a method": ('[[pointcut]]\ntarget = "app:Card.save"', {"function": "app.Card().save"}),
    "a generator of three items": ('[[pointcut]]\ntarget = "app:pages"', {"function": "lambda q: [*app.pages(q)]"}),
    "a coroutine": (
        '[[pointcut]]\ntarget = "app:fetch"',
        {"setup": CAUGHT.format("app.fetch(query).send(None)"), "function": "caught"},
    ),
    "an exception": (
        '[[pointcut]]\ntarget = "app:fail"',
        {"setup": CAUGHT.format("app.fail(query)"), "function": "caught"},
    ),
    "an exception in an unmatched function": (
        SEARCH,
        {"setup": CAUGHT.format("app.fail(query)"), "function": "caught"},
    ),
    "`when`, true": (SEARCH + "when = \"query != ''\"", {}),
    "`when`, false": (SEARCH + "when = \"query == ''\"", {}),
    "`sample = 0.001`": (SEARCH + "sample = 0.001", {}),
    "`within`": (SEARCH + 'within = "app:request"\n[[pointcut]]\ntarget = "app:request"', IN_REQUEST),
    "`customers`": (f'[agent]\ncustomer = "acme"\n{SEARCH}customers = "acme"', {}),
    "`pseudonymise`": (SEARCH + CAPTURE + 'pseudonymise = "query"', {}),
    "`advice`": (SEARCH + 'advice = "app:describe"', {}),
    '`on = "call"`': (SEARCH + 'on = "call"', {}),
    "a subclass pattern": ('[[pointcut]]\ntarget = "app:Card+.save"', {"function": "app.Card().save"}),
    "a context": ('[[context]]\ntarget = "app:search"\nuser = "query"', {}),
}

MEMORY = """
import app, mmap, shutil, sys
for tenth in range(10):
    for number in range(int(sys.argv[1]) // 10): app.search(str(number))
    shutil.rmtree(".footfall/spool")
    print(int(open("/proc/self/statm").read().split()[1]) * mmap.PAGESIZE >> 20)
"""

# Each request computes for about a millisecond in five observed steps, and then waits as if for a database.
THREADED = """
import app, statistics, sys, time
from concurrent.futures import ThreadPoolExecutor
def steps():
    for _ in range(5): app.search("printer"), sum(range(10_000))
def request(number):
    started = time.perf_counter()
    app.request(f"user{number % 500}", steps)
    time.sleep(0.01)
    return time.perf_counter() - started
with ThreadPoolExecutor(8) as pool:
    times = statistics.quantiles(pool.map(request, range(int(sys.argv[1]))), n=100)
print(times[49] * 1000, times[98] * 1000)
"""


class Sink(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("content-length", 0)))
        body = b"" if "protobuf" in self.headers.get("content-type", "") else b"{}"
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_PUT = do_GET = do_POST

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def sink() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Sink) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def microseconds(project: Project, command: list[str], calls: int, **parts: str) -> float | None:
    """None if a library is not installed."""
    defaults = {"setup": "", "function": "app.search", "argument": "'printer'", "call": "measure()"}
    project.write("timed.py", TIMED.format(**defaults | parts))
    done = project.call(*command, "timed.py", max(calls, 500))
    if "ModuleNotFoundError" in done.stderr:
        return None
    assert done.returncode == 0, done.stderr
    return float(json.loads(done.stdout))


def under_footfall(project: Project, pointcuts: str, calls: int, **parts: str) -> float:
    """What the agent adds to a call."""
    project.write("pointcuts.toml", pointcuts)
    observed = microseconds(project, [FOOTFALL, "run", "--", sys.executable], calls, **parts)
    bare = microseconds(project, [sys.executable], calls, **parts)
    with Spool(project.home).draining() as pending:
        assert not [item for item in pending if item.chunk.losses]
    shutil.rmtree(project.home / "spool")
    assert observed
    assert bare
    return observed - bare


def compare(project: Project, peers: str, scale: float) -> None:
    ours = under_footfall(project, SEARCH + CAPTURE, int(1e6 * scale))
    print("| A delivered span with one attribute | µs | Times Footfall's |\n|---|---|---|")
    print(f"| Footfall | {ours:.2f} | 1 |")
    project.env["FOOTFALL_SPOOL"] = "map"
    mapped = under_footfall(project, SEARCH + CAPTURE, int(3e5 * scale))
    del project.env["FOOTFALL_SPOOL"]
    print(f"| Footfall, with `FOOTFALL_SPOOL=map` | {mapped:.2f} | {mapped / ours:.1f} |")
    with sink() as url:
        project.env |= QUIET_PEERS | {"OTEL_EXPORTER_OTLP_ENDPOINT": url, "DD_TRACE_AGENT_URL": url}
        for peer, setup in PEERS.items():
            cost = microseconds(project, [peers], int(5e4 * scale), setup=setup)
            print(f"| {peer} | {cost:.1f} | {cost / ours:.1f} |" if cost else f"| {peer} | not installed | |")


def threaded(project: Project, requests: int) -> None:
    project.write("pointcuts.toml", f'[[context]]\ntarget = "app:request"\nuser = "user"\n{SEARCH}{CAPTURE}')
    project.write("threaded.py", THREADED)
    print("\n| A request in a host with 8 threads | Median (ms) | Slowest 1% (ms) |\n|---|---|---|")
    for name, prefix in {"without the agent": [], "with five spans": [FOOTFALL, "run", "--"]}.items():
        median, slowest = map(float, project.call(*prefix, sys.executable, "threaded.py", requests).stdout.split())
        print(f"| {name} | {median:.2f} | {slowest:.2f} |")


def start_up_ms(project: Project, *command: str) -> float:
    return 1000 * best_of(15, lambda: project.call(*command).check_returncode())[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.write("app.py", APP)
        compare(project, options.peers, options.scale)

        print("\n| A call with | µs added |\n|---|---|")
        for feature, (pointcuts, parts) in FEATURES.items():
            print(f"| {feature} | {under_footfall(project, pointcuts, int(3e5 * options.scale), **parts):z.2f} |")

        threaded(project, int(5000 * options.scale))
        project.write("pointcuts.toml", SEARCH + CAPTURE)
        python = (sys.executable, "-c", "import app")
        added = start_up_ms(project, FOOTFALL, "run", "--", *python) - start_up_ms(project, *python)
        project.write("memory.py", MEMORY)
        spans = int(1e7 * options.scale)
        first, *_, last = project.footfall("run", "--", sys.executable, "memory.py", spans).stdout.split()
        print(f"\n| Host | |\n|---|---|\n| start-up added by `footfall run` | {added:.0f} ms |")
        print(f"| memory after {spans // 10:,} and {spans:,} spans | {first} and {last} MiB |")


if __name__ == "__main__":
    main()
