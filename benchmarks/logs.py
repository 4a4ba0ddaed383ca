"""Times `footfall ingest`, as a whole command that stores durably, against peers that store nothing."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.logs_files import CASES, write_logs
from benchmarks.timing import run
from tests.project import FOOTFALL

PEERS = {
    "Polars": ["polars"],
    "Polars, filtered": ["polars", "filtered"],
    "DuckDB, filtered": ["duckdb", "filtered"],
}


def by_peer(folder: Path, peer: list[str], events: int) -> str:
    done = run(folder, sys.executable, str(Path(__file__).with_name("logs_peers.py")), *peer)
    assert int(done.last_word) == events, f"{peer} found {done.last_word!r} events, and Footfall {events}"
    return str(done)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--only", action="append", choices=CASES)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    peers = {} if options.no_peers else PEERS
    headings = ["Logs", "Lines", "Events", "Footfall", "Again", *peers]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    lnav = ""
    for name in options.only or CASES:
        with tempfile.TemporaryDirectory() as path:
            folder = Path(path)
            lines = write_logs(folder, CASES[name], options.scale)
            cells = [str(run(folder, FOOTFALL, "ingest")), f"{run(folder, FOOTFALL, 'ingest').seconds:.2f} s"]
            events = int(run(folder, FOOTFALL, "sql", "SELECT count() FROM events", "--format", "csv").last_word)
            cells += (by_peer(folder, peer, events) for peer in peers.values())
            if peers and name == "usual":
                lnav = by_peer(folder, ["lnav"], events) if shutil.which("lnav") else "not installed"
        print(f"| {CASES[name].name} | {lines:,} | {events:,} | {' | '.join(cells)} |", flush=True)
    if lnav:
        print(f"\nlnav, on the first of these: {lnav}.")


if __name__ == "__main__":
    main()
