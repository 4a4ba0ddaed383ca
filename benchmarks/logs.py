"""Times `footfall ingest`, as a whole command that stores durably, against scripts that store nothing.

python -m benchmarks.logs [--scale 0.1] [--only usual] [--no-peers]
"""

import argparse
import gzip
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

FOOTFALL = str(Path(sys.executable).with_name("footfall"))
PEERS = [("polars", "filtered"), ("polars",), ("duckdb", "filtered")]
LOG = r"""
[[log]]
name = "app"
paths = ["logs/{customer}/*"]
pattern = '^(?P<timestamp>\S+ \S+) (?P<level>\w+) +\[(?P<user>[^\]]*)\] (?P<logger>\S+) - (?P<message>.*)$'
timestamp = "%Y-%m-%d %H:%M:%S,%f"
timezone = "Europe/Amsterdam"
"""
VERBS = ["opened", "closed", "searched", "saved", "printed", "shared", "moved", "pinned", "merged", "exported"]
NOUNS = ["tab", "card", "report", "filter", "article"]
NOISE = [
    "cache refreshed in {} ms for region eu-west",
    "request {} finished with status 200 OK",
    "heartbeat {} sent to the coordinator",
]


@dataclass(frozen=True)
class Case:
    name: str
    files: int
    lines: int
    share: float = 0.1
    rules: int = 5
    accented: float = 0.0
    compressed: bool = False


CASES = {
    "usual": Case("a tenth of the lines are events", 63, 250_000),
    "dense": Case("every line is an event", 8, 250_000, share=1.0),
    "rules": Case("50 rules", 16, 250_000, rules=50),
    "tiny": Case("tiny files", 5000, 40),
    "single": Case("one file", 1, 4_000_000),
    "accented": Case("a tenth of the names are not ASCII", 16, 250_000, accented=0.1),
    "gzip": Case("gzip", 16, 250_000, compressed=True),
}


def write_logs(folder: Path, case: Case, scale: float) -> int:
    """Each customer's files are one day's lines under different dates. Returns how many lines there are."""
    chance = random.Random(1)
    files = max(round(case.files * scale), 1)
    count = round(case.files * case.lines * scale / files)
    actions = [f"{verb} {noun}" for noun in NOUNS for verb in VERBS][: case.rules]
    users = [f"{'zoë' if chance.random() < case.accented else 'user'}{number}" for number in range(500)]
    lines = []
    for number in range(count):
        seconds, millis = divmod(number * 86_400_000 // count, 1000)
        text = f"{chance.choice(actions)} {{}}" if chance.random() < case.share else chance.choice(NOISE)
        stamp = f"YYYY-MM-DD {seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{millis:03}"
        lines.append(f"{stamp} INFO  [{chance.choice(users)}] ui.Tabs - {text.format(chance.randrange(100_000))}\n")
    template = "".join(lines).encode()
    for number in range(files):
        day = date(2026, 3, 20) + timedelta(days=number // 9)
        path = folder / "logs" / f"customer{number % 9}" / f"app.log.{day}{'.gz' * case.compressed}"
        path.parent.mkdir(parents=True, exist_ok=True)
        text = template.replace(b"YYYY-MM-DD", str(day).encode())
        path.write_bytes(gzip.compress(text, 1) if case.compressed else text)
    rules = (f"[[log.event]]\nname = '{action}'\npattern = '^{action} (?P<id>\\d+)$'\n" for action in actions)
    (folder / "footfall.toml").write_text(LOG + "".join(rules))
    os.sync()
    return files * count


def run(folder: Path, *command: str) -> tuple[str, str]:
    """The command's time and peak memory, and its output."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FOOTFALL_")}
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert not status, output
    return f"{time.perf_counter() - started:.2f} s, {usage.ru_maxrss >> 10} MB", output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--only", action="append", choices=CASES)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    peers = [] if options.no_peers else PEERS
    headings = ["Logs", "Lines", "Events", "footfall ingest", "again", *(", ".join(peer) for peer in peers)]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for case in map(CASES.__getitem__, options.only or CASES):
        with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as writer:
            folder = Path(name)
            # In another process, because a child's peak memory starts from its parent's.
            lines = writer.submit(write_logs, folder, case, options.scale).result()
            cells = [run(folder, FOOTFALL, "ingest")[0], run(folder, FOOTFALL, "ingest")[0]]
            events = int(run(folder, FOOTFALL, "sql", "SELECT count() FROM events", "--format", "csv")[1].split()[-1])
            for peer in peers:
                cell, output = run(folder, sys.executable, str(Path(__file__).with_name("logs_peers.py")), *peer)
                assert int(output.split()[-1]) == events, f"{peer} found {output} events, and Footfall {events}"
                cells.append(cell)
        print(f"| {case.name} | {lines:,} | {events:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
