"""Each part writes its own log to the same disk, as it would on a machine with only one."""

import itertools
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.clickhouse import free_port
from tests.faults.load import Hosts, Log, dropped, stored
from tests.serving import Server
from tests.waiting import eventually

# A limit on the size of files makes writes fail half-way, as when another program takes the last room during one.
CUT_SHORT = """
    import resource, signal, sys, time
    from contextlib import contextmanager, suppress
    from footfall_analyzer import erasing
    from footfall_analyzer.store import StoreUnavailable, open_store

    @contextmanager
    def failing():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, -1))
        yield
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))

    def insert():
        store.execute("INSERT INTO event_rows (name, id, time) SELECT 'a', rand64(), now() FROM numbers(2000)")

    def show(sql):
        print(store.query(sql).rows[0][0])

    with open_store() as store:
        store.execute("SYSTEM STOP MERGES")
        for _ in range(20):
            insert()
        with failing():
            if sys.argv[1] == "insert":
                with suppress(StoreUnavailable):
                    insert()
                    print("acknowledged")
            else:
                store.execute("SYSTEM START MERGES")
                while not any(store.home.rglob("broken*")):
                    time.sleep(0.05)
                    with suppress(StoreUnavailable):
                        store.query("SELECT 1")
        for _ in range(100):
            with suppress(StoreUnavailable):
                insert()
                break
        show("SELECT uniqExact(id) FROM event_rows")
        erasing.forget(store, erasing.Subject(customer="acme"))
        show("SELECT count() FROM system.detached_parts")
"""


@contextmanager
def running(machine, *arguments):
    with open(machine.disk / "log", "ab") as log:
        process = machine.start(*arguments, stdout=log, stderr=log)
    with process:
        try:
            yield process
            assert process.poll() is None, (machine.disk / "log").read_text()
        finally:
            process.kill()


@contextmanager
def full(machine):
    """The log's last page is filled too."""
    with open(machine.disk / "log", "ab") as log:
        log.write(b"\n" * (-log.tell() % 65536))
    with machine.full():
        yield


def test_a_host_carries_on_and_counts_what_it_drops(machine):
    hosts = Hosts(machine)

    def wait_for_calls(calls):
        goal = hosts.finished()["0"] + calls
        eventually(lambda: hosts.finished()["0"] >= goal)

    with hosts.start(stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as host:
        try:
            wait_for_calls(1)
            with machine.full():
                wait_for_calls(3000)
            with_room = hosts.finished()["0"]
            wait_for_calls(2000)
        finally:
            host.kill()
        assert host.stdout.read() == b""
    count, distinct, end = stored(machine)["0"]
    assert count == distinct
    assert end > with_room
    assert dropped(machine) > 0
    assert count + dropped(machine) - hosts.finished()["0"] in (0, 1)


def test_an_ingest_waits_for_room_and_then_catches_up(machine):
    log = Log(machine.root, machine)
    log.append(1000)
    with running(machine, "ingest", "--follow"):
        eventually(lambda: b"Following" in (machine.disk / "log").read_bytes())
        assert stored(machine) == {"log": (1000,) * 3}
        with full(machine):
            log.append(1000)
            time.sleep(2.5)
            assert stored(machine) == {"log": (1000,) * 3}
        log.append(1000)
        eventually(lambda: stored(machine) == {"log": (3000,) * 3})


def test_a_collector_asks_senders_to_retry_until_there_is_room(machine):
    port, numbers, acknowledged = free_port(), itertools.count(), set()

    def send():
        number = next(numbers)
        try:
            reply = Server(None, None, f"http://127.0.0.1:{port}").http("/v1/events", {"name": f"e{number}"})
        except ConnectionRefusedError:
            return None
        if reply.status == 204:
            acknowledged.add(f"e{number}")
        return reply.status

    with running(machine, "serve", "--port", port):
        eventually(lambda: send() == 204)
        with full(machine):
            assert [send() for _ in range(3)] == [503] * 3
        eventually(lambda: send() == 204)
    counts = dict(machine.sql("SELECT name, count() FROM events GROUP BY name"))
    assert {counts.get(name) for name in acknowledged} == {1}


def test_a_command_that_starts_on_a_full_disk_says_so_and_spoils_nothing(machine):
    log = Log(machine.root, machine)
    for spare in 30_000, 0:
        log.append(100)
        with machine.full(spare):
            assert "the disk is full" in machine.footfall("ingest", status=1).stderr
        machine.footfall("ingest")
    assert stored(machine) == {"log": (200,) * 3}


@pytest.mark.parametrize("write", ["insert", "merge"])
def test_a_write_that_is_cut_short_loses_nothing_that_was_acknowledged(project, write):
    done = project.call(sys.executable, project.write("cut.py", CUT_SHORT), write)
    assert done.stdout.split() == ["42000", "0"], done.stderr
