"""Times work that can be repeated, and whole commands."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# A child's peak memory starts from its parent's, so the parent is a small process of its own.
_PARENT = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(f"\\n{time.perf_counter() - started} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}")
"""
_TAIL = 4096


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: int
    last_word: bytes
    """Of the output."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,} MB"


def best_of[T](runs: int, work: Callable[[], T]) -> tuple[float, T]:
    """The seconds of the quickest run, and the outcome of the last."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - started)
    return min(times), outcome


def run(folder: Path, *command: str) -> Run:
    """The memory is that of the largest process."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FOOTFALL_")}
    with tempfile.TemporaryFile() as output:
        subprocess.run(
            [sys.executable, "-c", _PARENT, *command], cwd=folder, env=environment, stdout=output, check=True
        )
        output.seek(max(output.tell() - _TAIL, 0))
        *_, last_word, seconds, kilobytes = [b"", *output.read().split()]
    return Run(float(seconds), int(kilobytes) >> 10, last_word)
