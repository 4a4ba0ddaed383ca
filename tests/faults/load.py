"""Steady load in which every event has a number, so that one that is lost or doubled shows."""

import struct
import sys
import threading
import time
from datetime import UTC, datetime

POINTCUTS = """
    [[context]]
    target = "work:handle"
    user = "user"

    [[pointcut]]
    name = "step"
    target = "work:step"
    capture = { run = "run", number = "number" }
"""
WORK = """
    def handle(user, run, number):
        step(run, number)

    def step(run, number):
        pass
"""
# The host's own count of its finished calls is in a mapped file, which outlives a kill.
MAIN = """
    import itertools, mmap, sys, time, work

    run = sys.argv[1]
    with open(f"finished/{run}", "r+b") as file:
        finished = memoryview(mmap.mmap(file.fileno(), 8)).cast("Q")
    for number in itertools.count():
        work.handle(f"user{number % 50}", run, number)
        finished[0] = number + 1
        if number % 100 == 0:
            time.sleep(0.03)
"""
LOG = r"""
    [[log]]
    name = "app"
    paths = ["{folder}/app.log*"]
    pattern = '^(?P<timestamp>\S+) \[(?P<user>\w+)\] (?P<message>.*)$'
    timestamp = "iso"

    [[log.event]]
    name = "step"
    pattern = 'step (?P<number>\d+) of (?P<run>\w+)'
"""
STORED = """
    SELECT attributes['run'] AS run, count(), groupBitmap(toUInt64(attributes['number']) AS number), max(number) + 1
    FROM events WHERE user != '' GROUP BY run
"""


def stored(project):
    """For each run, its events, their distinct numbers, and one more than the highest. Whole, all three are equal."""
    return {run: tuple(counts) for run, *counts in project.sql(STORED)}


def dropped(project):
    return project.sql("SELECT sum(count) FROM losses FINAL WHERE reason LIKE 'the spool was full%'")[0][0]


class Hosts:
    """Starts hosts on a machine, each as a run of its own."""

    def __init__(self, machine):
        self._machine = machine
        self._counts = []
        for name, text in {"pointcuts.toml": POINTCUTS, "work.py": WORK, "main.py": MAIN}.items():
            machine.write(name, text)

    def start(self, **options):
        self._counts.append(self._machine.write(f"finished/{len(self._counts)}", bytes(8)))
        return self._machine.start("run", "--", sys.executable, "main.py", self._counts[-1].name, **options)

    def finished(self):
        """The calls of each run. A host can be killed after a span is written and before it has counted the call."""
        return {path.name: struct.unpack("Q", path.read_bytes())[0] for path in self._counts}


class Log:
    """The run `log`. As a context, it grows all the time and is rotated."""

    def __init__(self, folder, *readers):
        self.path = folder / "app.log"
        self.lines = 0
        self._stopped = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing)
        for reader in readers:
            reader.write("footfall.toml", LOG.format(folder=folder))

    def append(self, lines):
        now = datetime.now(UTC).isoformat()
        with self.path.open("a") as file:
            file.writelines(f"{now} [user{n % 50}] step {n} of log\n" for n in range(self.lines, self.lines + lines))
        self.lines += lines

    def _keep_writing(self):
        while not self._stopped.is_set():
            self.append(50)
            if self.lines % 3000 == 0 and (self.lines // 3000).bit_count() == 1:
                self.path.rename(f"{self.path}.{self.lines}")
            time.sleep(0.1)

    def __enter__(self):
        self._writer.start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._writer.join()
