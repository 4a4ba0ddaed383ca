"""Runs the benchmarks one after another, and puts what each prints between its marks in docs/speed.md."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.chart import draw
from benchmarks.questions_store import SHARED

PAGE = Path(__file__).parent.parent / "docs" / "speed.md"
SECTION = re.compile(r"<!-- (\w+) -->\n(.*?)<!-- end -->", re.DOTALL)


def sections() -> dict[str, str]:
    return dict(SECTION.findall(PAGE.read_text(encoding="utf-8")))


def rerun(name: str, *options: str) -> None:
    print(f"## {name}", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{name}", *options]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(printed, flush=True)
    section = f"<!-- {name} -->\n\n{printed}\n<!-- end -->"
    page = SECTION.sub(lambda found: section if found[1] == name else found[0], PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=sections())
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON", help="has the other agents installed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as stores:
        os.environ.setdefault(SHARED, stores)
        for name in options.names or sections():
            rerun(name, *["--peers", str(Path(options.peers).absolute())] * (name == "agent"))
    PAGE.with_suffix(".svg").write_text(draw(sections()), encoding="utf-8")


if __name__ == "__main__":
    main()
