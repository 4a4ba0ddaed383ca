"""Whole commands, from start to finish, at a usual size and at ten times that."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.logs_files import CASES, write_logs
from benchmarks.pull import write_databases
from benchmarks.questions_store import filled
from benchmarks.timing import Run, run
from tests.project import FOOTFALL

# What was timed, its size, and the run.
type Timings = Iterator[tuple[str, str, Run]]

_MODULE = "".join(
    f"class Card{number}(Base):\n    def save(self, query):\n        return [query, {number}]\n\n"
    f"def view_{number}(request, page=1):\n    return Card{number}().save(request.query)\n\n"
    for number in range(20)
)


def logs(folder: Path, times: float) -> Timings:
    for name in ("usual", "json", "gzip", "traces"):
        case = CASES[name]
        (inside := folder / name).mkdir()
        size = f"{write_logs(inside, case, times * 2_000_000 / case.files / case.lines):,} lines"
        yield f"`ingest`, {case.name}", size, run(inside, FOOTFALL, "ingest")
        if name in {"usual", "json"}:
            yield f"`discover`, {case.name}", size, run(inside, FOOTFALL, "discover", "logs")


def source(folder: Path, times: float) -> Timings:
    modules, pointcuts = round(300 * times), round(50 * times)
    (package := folder / "shop").mkdir()
    (package / "__init__.py").write_text("class Base:\n    def save(self, query): ...\n")
    for number in range(modules):
        (package / f"part{number}.py").write_text(f"from shop import Base\n\n{_MODULE}")
    targets = ["shop.**:view_*", "shop:Base+.save", *(f"shop.part{number}:Card1.save" for number in range(pointcuts))]
    (folder / "pointcuts.toml").write_text("".join(f'[[pointcut]]\ntarget = "{target}"\n' for target in targets))
    yield "`check`", f"{modules:,} modules, {pointcuts} pointcuts", run(folder, FOOTFALL, "check")


def databases(folder: Path, times: float) -> Timings:
    write_databases(folder, count := round(200 * times), users=100)
    yield "`pull`", f"{count:,} databases", run(folder, FOOTFALL, "pull")


def small_store(_: Path, times: float) -> Timings:
    with filled(events := round(100_000 * times)) as folder:
        for question in ("adoption", "funnel --param steps=search,card.open", "time-spent --param interval=tab"):
            quickest = min((run(folder, FOOTFALL, "ask", *question.split()) for _ in range(3)), key=lambda r: r.seconds)
            yield f"`ask {question.split()[0]}`", f"{events:,} events", quickest
        for format in ("csv", "json", "parquet"):
            export = run(folder, FOOTFALL, "sql", "SELECT * FROM events", "--format", format)
            yield f"`sql`, all events as {format}", f"{events:,} events", export


def erasing(_: Path, times: float) -> Timings:
    with filled(events := round(10_000_000 * times)) as folder:
        yield "`forget` a customer", f"{events:,} events", run(folder, FOOTFALL, "forget", "--customer", "customer7")


def at(part: Callable[[Path, float], Timings], times: float) -> list[tuple[str, str, Run]]:
    with tempfile.TemporaryDirectory() as folder:
        return list(part(Path(folder), times))


def main() -> None:
    parts = {part.__name__: part for part in (small_store, logs, source, databases, erasing)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--only", action="append", choices=parts)
    options = parser.parse_args()
    print("| Command | Size | Takes | At ten times the size | Times as long |\n|---|---|--:|--:|--:|")
    for name in options.only or parts:
        usual, large = (at(parts[name], times * options.scale) for times in (1, 10))
        for (what, size, first), (_, _, second) in zip(usual, large, strict=True):
            print(f"| {what} | {size} | {first} | {second} | {second.seconds / first.seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
