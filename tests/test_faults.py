"""Keeps killing the hosts, the shipper, the collector and ClickHouse under load, and then counts every span.

For a soak: FOOTFALL_FAULT_SECONDS=1200 pytest tests/test_faults.py -s. FOOTFALL_FAULT_SEED changes the order of kills.
"""

import fcntl
import os
import random
import struct
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress

import pytest

from footfall_analyzer.store import Store
from tests.clickhouse import ClickHouse, free_port
from tests.collector.ship.hosts import KEY, chunks, machine

SECONDS = float(os.environ.get("FOOTFALL_FAULT_SECONDS", "20"))
SEED = int(os.environ.get("FOOTFALL_FAULT_SEED", "1"))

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
        if number % 200 == 0:
            time.sleep(0.02)
"""
STORED = """
    SELECT attributes['run'] AS run, count(), max(toUInt64(attributes['number']) AS number) + 1,
        groupBitmap(number), countIf(user = '')
    FROM events GROUP BY run
"""


class Victim:
    """A command that is started again each time it is killed."""

    def __init__(self, launch):
        self.launch = launch
        self.process = None

    def start(self):
        self.process = self.launch()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


@pytest.mark.timeout(SECONDS * 1.5 + 300)
def test_every_finished_span_is_stored_exactly_once_whatever_is_killed(project, tmp_path_factory):
    host, port, runs = machine(tmp_path_factory.mktemp("host")), free_port(), []
    for name, text in {"pointcuts.toml": POINTCUTS, "work.py": WORK, "main.py": MAIN}.items():
        host.write(name, text)
    clickhouse = ClickHouse(tmp_path_factory.mktemp("clickhouse"))
    project.env |= {"FOOTFALL_KEY": KEY, "FOOTFALL_CLICKHOUSE_URL": clickhouse.url()}
    ship = ("ship", "--to", f"http://127.0.0.1:{port}")

    def run_host():
        runs.append(host.write(f"finished/{len(runs)}", bytes(8)))
        return host.start("run", "--", sys.executable, "main.py", runs[-1].name)

    victims = {
        "ClickHouse": clickhouse,
        "collector": Victim(lambda: project.start("serve", "--port", port)),
        "shipper": Victim(lambda: host.start(*ship, "--follow")),
        "host": Victim(run_host),
        "other host": Victim(run_host),
    }
    with ExitStack() as running:
        for victim in victims.values():
            running.callback(victim.kill)
            victim.start()
        store = running.enter_context(Store(project.home, clickhouse.url()))
        kills = keep_killing(victims, store, host)

        for name in "host", "other host", "shipper":
            victims[name].kill()
        host.footfall(*ship, "--retry-for", 120)
        clickhouse.kill()  # What was acknowledged must be on disk by now.
        clickhouse.start()
        stored = {run: rest for run, *rest in store.query(STORED).rows}
        losses = store.query("SELECT reason, sum(count) FROM losses FINAL GROUP BY reason").rows

    finished = {path.name: struct.unpack("Q", path.read_bytes())[0] for path in runs}
    print(f"{sum(finished.values()):,} spans from {len(runs)} hosts; kills: {dict(kills)}")
    assert stored.keys() <= finished.keys()
    for run, least in finished.items():
        count, end, distinct, without_user = stored.get(run, [0] * 4)
        # A host can be killed after a span is written and before it has counted the call.
        assert count in (least, least + 1), f"host {run}"
        assert (distinct, end, without_user) == (count, count, 0), f"host {run}"
    assert {reason for reason, _ in losses} <= {"the last record was torn"}
    assert not any(chunk.span_count for chunk in chunks(host))


def keep_killing(victims, store, host):
    """In each round, kill each victim once. Most kills are aimed at a delivery, and the rest come during recovery."""
    chance, kills = random.Random(SEED), Counter()
    end = time.monotonic() + SECONDS
    while len(kills) < len(victims) or time.monotonic() < end:
        for name in chance.sample(list(victims), len(victims)):
            if "host" not in name and chance.random() < 0.7:
                wait_for_progress(victims, store)
                wait_for_delivery(host)
            time.sleep(chance.uniform(0, 0.1))
            revive(victims)
            victims[name].kill()
            kills[name] += 1
            time.sleep(chance.uniform(0, 0.4))
            victims[name].start()
            if len(kills) == len(victims) and time.monotonic() > end:
                break
    wait_for_progress(victims, store)
    return kills


def wait_for_progress(victims, store):
    def latest():
        return store.query("SELECT max(time) FROM event_rows").rows

    before, deadline = latest(), time.monotonic() + 120
    while latest() == before:
        assert time.monotonic() < deadline, "spans no longer get through"
        revive(victims)
        time.sleep(0.1)


def wait_for_delivery(host):
    """The shipper holds this lock from reading a chunk to acknowledging it."""
    with open(host.home / "spool.drain") as lock, suppress(BlockingIOError):
        for _ in range(1000):
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            fcntl.flock(lock, fcntl.LOCK_UN)
            time.sleep(0.005)


def revive(victims):
    """Nothing may end by itself, but for a collector that finds no ClickHouse when it starts."""
    for name, victim in victims.items():
        if victim.process.poll() is not None:
            assert (name, victim.process.returncode) == ("collector", 1)
            victim.start()
