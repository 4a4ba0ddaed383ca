"""Keeps killing processes and filling disks under load, and then counts every event.

Two pipelines run side by side, so that each kind of process is killed in one, and lives long in the other:

    host, shipper, ingest (a disk that fills)  ->  collector (killed), ClickHouse (killed)
    two hosts, shipper, ingest (all killed)    ->  collector with the embedded store (a disk that fills)

FOOTFALL_FAULT_SECONDS says for how long, and FOOTFALL_FAULT_SEED changes the order of the faults.
"""

import fcntl
import os
import random
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, suppress

import pytest

from footfall_analyzer.store import Store
from tests.clickhouse import ClickHouse, free_port
from tests.collector.ship.hosts import KEY, spooled
from tests.faults.disks import machine_with_disk
from tests.faults.load import Hosts, Log, dropped, stored
from tests.faults.vitals import Vitals
from tests.project import Project
from tests.serving import serving
from tests.waiting import eventually

SECONDS = float(os.environ.get("FOOTFALL_FAULT_SECONDS", "5"))
SEED = int(os.environ.get("FOOTFALL_FAULT_SEED", "1"))
QUIET = {"stdout": subprocess.DEVNULL}

# A short run ends while caches and pools of threads still grow.
GROWTH = 1.2 if SECONDS >= 600 else 2
MORE_DESCRIPTORS = 5 if SECONDS >= 600 else 12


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


class Soak:
    """Lays the pipelines out and starts them. `running` ends all that it starts."""

    def __init__(self, folders, running):
        self.app, self.office = (running.enter_context(machine_with_disk(folders(name))) for name in ("app", "office"))
        self.fleet, self.front = Project(folders("fleet")), Project(folders("front"))
        clickhouse, port = ClickHouse(folders("clickhouse")), free_port()
        for machine in self.app, self.office, self.fleet, self.front:
            machine.env["FOOTFALL_KEY"] = KEY
        self.front.env["FOOTFALL_CLICKHOUSE_URL"] = self.app.env["FOOTFALL_CLICKHOUSE_URL"] = clickhouse.url()
        self.hosts = {machine: Hosts(machine) for machine in (self.app, self.fleet)}
        self.writing = running.enter_context(ExitStack())
        self.log = self.writing.enter_context(Log(folders("logs"), self.app, self.office))

        running.enter_context(clickhouse)
        self.server = running.enter_context(Store(self.front.home, clickhouse.url()))
        self.collector = running.enter_context(serving(self.office))
        self.ship = {
            self.app: ("ship", "--to", f"http://127.0.0.1:{port}"),
            self.fleet: ("ship", "--to", self.collector.url),
        }
        self.steady = {
            "host": Victim(self.hosts[self.app].start),
            "shipper": Victim(lambda: self.app.start(*self.ship[self.app], "--follow")),
            "ingest": Victim(lambda: self.app.start("ingest", "--follow", **QUIET)),
        }
        self.victims = {
            "collector": Victim(lambda: self.front.start("serve", "--port", port)),
            "shipper": Victim(lambda: self.fleet.start(*self.ship[self.fleet], "--follow")),
            "ingest": Victim(lambda: self.office.start("ingest", "--follow", **QUIET)),
            "host": Victim(self.hosts[self.fleet].start),
            "other host": Victim(self.hosts[self.fleet].start),
        }
        for each in *self.steady.values(), *self.victims.values():
            running.callback(each.kill)
            each.start()
        self.victims["ClickHouse"] = clickhouse
        self.survivors = {name: each.process for name, each in self.steady.items()}
        self.survivors["collector"] = self.collector.process
        self.chance, self.faults = random.Random(SEED), Counter()

    def round(self):
        """Kill each victim once, and fill each disk once."""
        disks = {"disk of host and ingest": self.app, "disk of collector and ingest": self.office}
        for name in self.chance.sample([*self.victims, *disks], len(self.victims) + len(disks)):
            self.faults[name] += 1
            if name in disks:
                with disks[name].full(self.chance.choice([0, 0, 100_000])):
                    time.sleep(self.chance.uniform(1, 2))
            else:
                self._kill(name)

    def _kill(self, name):
        """Most kills are aimed at a delivery, and the rest come during recovery."""
        if name in ("collector", "ClickHouse", "shipper") and self.chance.random() < 0.7:
            self.wait_for_progress()
            wait_for_delivery(self.fleet if name == "shipper" else self.app)
        time.sleep(self.chance.uniform(0, 0.1))
        self._revive()
        self.victims[name].kill()
        time.sleep(self.chance.uniform(0, 0.4))
        self.victims[name].start()

    def wait_for_progress(self):
        """Both sources get through again, with no help."""

        def latest():
            self._revive()
            time.sleep(0.1)
            return set(self.server.query("SELECT source, max(time) FROM event_rows GROUP BY source").rows)

        before = latest()
        eventually(lambda: len(latest() - before) == 2)

    def _revive(self):
        """Nothing may end by itself, but for a command that finds no ClickHouse, or no room, when it starts."""
        assert [name for name, process in self.survivors.items() if process.poll() is not None] == []
        for name, victim in self.victims.items():
            if victim.process.poll() is not None:
                assert (name, victim.process.returncode) in [("collector", 1), ("ingest", 1)]
                victim.start()

    def settle(self):
        """End the load, and deliver what is left. What was acknowledged must then outlive the stores' processes."""
        self.writing.close()
        for name, each in *self.steady.items(), *self.victims.items():
            if name not in ("collector", "ClickHouse"):
                each.kill()
        last = [machine.start(*ship, "--retry-for", 120, **QUIET) for machine, ship in self.ship.items()]
        last += [machine.start("ingest", **QUIET) for machine in (self.app, self.office)]
        assert [process.wait() for process in last] == [0] * len(last)
        self.collector.kill()
        self.victims["ClickHouse"].kill()
        self.victims["ClickHouse"].start()


def wait_for_delivery(machine):
    """The shipper holds this lock from reading a chunk to acknowledging it."""
    with suppress(BlockingIOError, FileNotFoundError), open(machine.home / "spool.drain") as lock:
        for _ in range(1000):
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            fcntl.flock(lock, fcntl.LOCK_UN)
            time.sleep(0.005)


@pytest.mark.timeout(SECONDS * 1.5 + 300)
def test_every_event_counts_once_and_nothing_leaks_whatever_fails(tmp_path_factory):
    with ExitStack() as running:
        soak = Soak(tmp_path_factory.mktemp, running)
        soak.wait_for_progress()
        end = time.monotonic() + SECONDS
        with Vitals(soak.survivors) as vitals:
            while time.monotonic() < end:
                soak.round()
            soak.wait_for_progress()
        soak.settle()
        on_server, embedded, drops = stored(soak.front), stored(soak.office), dropped(soak.front)
        losses = {reason for store in (soak.front, soak.office) for (reason,) in store.sql("SELECT reason FROM losses")}
        assert (spooled(soak.app), spooled(soak.fleet)) == (0, 0)

    steady, killed = soak.hosts[soak.app].finished(), soak.hosts[soak.fleet].finished()
    print(summary(soak, vitals, steady["0"] + sum(killed.values()), drops))

    assert on_server.pop("log") == embedded.pop("log") == (soak.log.lines,) * 3
    count, distinct, _ = on_server.pop("0")
    assert (count, on_server) == (distinct, {})
    assert count + drops - steady["0"] in (0, 1)
    assert embedded.keys() <= killed.keys()
    for run, least in killed.items():
        assert embedded.get(run, (0, 0, 0)) in [(least,) * 3, (least + 1,) * 3], f"host {run}"
    assert losses <= {"the last record was torn", "the spool was full or could not be written"}
    for name in soak.survivors:
        memory, descriptors, threads = vitals.trend(name)
        assert memory[1] <= memory[0] * GROWTH, name
        assert descriptors[1] <= descriptors[0] + MORE_DESCRIPTORS, name
        assert threads[1] <= threads[0] * 2, name  # The engine's pool grows to the most that it has ever needed.


def summary(soak, vitals, calls, drops):
    lines = [
        f"{SECONDS:.0f} s: {calls:,} calls and {soak.log.lines:,} log lines; {drops:,} calls dropped on a full disk",
        f"Faults: {', '.join(f'{name} {count}' for name, count in sorted(soak.faults.items()))}",
        "",
        "| Long-lived process, second quarter → last | Memory, MiB | Descriptors | Threads |",
        "|---|--:|--:|--:|",
    ]
    for name in soak.survivors:
        cells = (f"{early:.0f} → {late:.0f}" for early, late in vitals.trend(name))
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)
