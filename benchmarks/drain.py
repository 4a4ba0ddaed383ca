"""How fast the spool is drained into the embedded store, beside merely decoding it in Python."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from footfall_agent.spool.reader import Spool
from footfall_analyzer.drain import drain
from footfall_analyzer.store import Store
from tests.project import Project

POINTCUTS = """
[[context]]
target = "app:request"
user = "user"
customer = "customer"
[[pointcut]]
target = "app:feature_*"
capture = { query = "query" }
"""
APP = """
import random, sys
chance = random.Random(1)
{features}
FEATURES = [function for name, function in globals().items() if name.startswith("feature_")]
def request(user, customer):
    for feature in chance.choices(FEATURES, k=10): feature(f"word {{chance.randrange(5000)}}")
for _ in range(int(sys.argv[1]) // 10): request(chance.randrange(2000), chance.randrange(50))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    spans = int(5e5 * parser.parse_args().scale) * 10
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.write("pointcuts.toml", POINTCUTS)
        project.write("app.py", APP.format(features="\n".join(f"def feature_{n}(query): pass" for n in range(40))))
        project.footfall("run", "--", sys.executable, "app.py", spans)

        with Spool(project.home).draining() as pending:
            chunks = [item.chunk for _, item in zip(range(8), pending, strict=False)]
        started = time.perf_counter()
        decoded = sum(1 for chunk in chunks for _ in chunk.spans()) / (time.perf_counter() - started)
        with Store(project.home) as store:
            started = time.perf_counter()
            drain(store)
            drained = spans / (time.perf_counter() - started)
            assert store.query("SELECT count() FROM events").rows == [(spans,)]
    print(f"| {spans:,} spans | Spans a second |\n|---|---|")
    print(f"| drained and synced to disk | {drained:,.0f} |\n| only decoded, in Python | {decoded:,.0f} |")


if __name__ == "__main__":
    main()
