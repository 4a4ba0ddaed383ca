"""Every finished span is delivered once, and whatever cannot be is counted."""

import os
import stat
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footfall_agent.errors import FootfallError
from footfall_agent.spool.chunks import Chunk, Process
from footfall_agent.spool.layout import END
from tests.agent.hosting import EVERYTHING, Host, as_root

WORK = "def work(n=0): pass"
FULL = "the spool was full or could not be written"


@pytest.fixture(params=["map", "write"])
def host(request, host):
    host.project.env["FOOTFALL_SPOOL"] = request.param
    return host


def stepping(host, pointcuts=EVERYTHING):
    """A host that makes as many calls as each line of its input says."""
    main = """
        import sys
        for line in sys.stdin:
            for _ in range(int(line)): app.work()
            print(flush=True)
    """
    host.prepare(pointcuts, WORK, main)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return host.project.start("run", "--", sys.executable, "main.py", **pipes)


def step(process, calls):
    print(calls, file=process.stdin, flush=True)
    assert process.stdout.readline() == "\n"


@pytest.mark.parametrize("ending", ["pass", "os._exit(0)", "os.kill(os.getpid(), 15)", "os.kill(os.getpid(), 9)"])
def test_no_ending_loses_a_span(host, ending):
    host.run(EVERYTHING, WORK, f"import os\nfor _ in range(2000): app.work()\n{ending}", status=None)
    assert host.counts() == {"app:work": 2000}
    assert (host.losses(), host.spool.size()) == ({}, 0)


def test_threads_are_counted_exactly_while_the_spool_is_drained(host):
    main = """
        import sys, threading
        sys.setswitchinterval(1e-5)
        for _ in range(8): threading.Thread(target=lambda: [app.work() for _ in range(6000)]).start()
    """
    host.prepare(EVERYTHING, WORK, main)
    with host.project.start("run", "--", sys.executable, "main.py") as process:
        while process.poll() is None:
            host.chunks()
    assert sum(chunk.span_count for chunk in host.chunks()) == len(host.spans()) == 48_000


def test_a_full_spool_counts_its_drops_and_takes_spans_again_once_drained(host):
    with stepping(host, f"[agent]\nspool_mb = 0.25\n{EVERYTHING}") as process:
        step(process, 10_000)
        assert host.spool.size() <= 256 << 10
        kept = len(host.spans())
        assert 0 < kept == 10_000 - host.losses()[FULL]
        assert len(list(host.spool.folder.glob("*.part"))) == 1
        calls = 10_000
        while len(host.spans()) == kept:
            step(process, 1)
            calls += 1
    assert len(host.spans()) + host.losses()[FULL] == calls


def test_a_process_that_starts_on_a_full_spool_counts_its_drops(host):
    for _ in range(3):
        host.run(f"[agent]\nspool_mb = 1\n{EVERYTHING}", WORK, "for _ in range(20_000): app.work()")
    assert host.spool.size() <= 1 << 20
    assert len(host.spans()) + host.losses()[FULL] == 60_000


@pytest.mark.parametrize("harm", ["truncate -s 0 spool/*.part", "rm -r spool"])
def test_the_host_outlives_what_an_operator_does_to_the_spool(host, harm):
    with stepping(host) as process:
        step(process, 10)
        subprocess.run(f"{harm}; sleep 0.15", shell=True, cwd=host.project.home, check=True)
        step(process, 500)
    assert process.returncode == 0
    assert host.counts() == {"app:work": 500}


def test_by_default_a_busy_host_outlives_the_truncation_of_its_spool(project):
    host = Host(project)
    with stepping(host) as process:
        step(process, 10)
        print(300_000, file=process.stdin, flush=True)
        subprocess.run("for _ in $(seq 100); do truncate -cs 0 spool/*.part; done", shell=True, cwd=project.home)
        assert process.stdout.readline() == "\n"
    assert process.returncode == 0


@pytest.mark.parametrize("limit", ["RLIMIT_FSIZE, (4096, 4096)", "RLIMIT_FSIZE, (0, 0)", "RLIMIT_NOFILE, (3, 3)"])
def test_the_hosts_limits_cost_spans_and_nothing_else(host, limit):
    main = f"""
        import resource, signal
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.{limit})
        for _ in range(3000): app.work()
        print("done")
    """
    assert host.run_unchanged(WORK, main) == "done\n"
    if "(0, 0)" not in limit:
        assert len(host.spans()) + host.losses()[FULL] == 3000


@as_root
def test_a_full_disk_costs_spans_and_nothing_else(host):
    host.prepare(EVERYTHING, WORK, "for _ in range(20_000): app.work()\nprint('done')")
    script = f"""
        mkdir small && mount -t tmpfs -o size=200k none small || exit 99
        FOOTFALL_HOME=small FOOTFALL_AGENT=1 {sys.executable} main.py && cp -r small .footfall
        mount -o remount,ro small && FOOTFALL_HOME=small FOOTFALL_AGENT=1 {sys.executable} main.py
    """
    done = host.project.call("unshare", "--mount", "sh", "-c", script)
    if done.returncode == 99 or done.stderr.startswith("unshare"):
        pytest.skip("this account may not mount a disk")
    assert (done.stdout, done.stderr) == ("done\ndone\n", "")
    assert len(host.spans()) + host.losses()[FULL] == 20_000


def test_drops_are_counted_once_when_a_daemon_closes_the_part(host):
    main = """
        import os, time
        for _ in range(2):
            for _ in range(5000): app.work()
            os.closerange(3, 1024)
            app.work()
            time.sleep(0.3)
        app.work()
    """
    host.run("[agent]\nspool_mb = 0.25\n" + EVERYTHING, WORK, main)
    assert 0 < host.losses()[FULL] == 10_003 - len(host.spans())


def test_spans_at_the_recursion_limit_leave_no_file_open(host):
    main = """
        import os, time
        def dive():
            try: dive()
            except RecursionError: time.sleep(0.11)
            try: app.work()
            except RecursionError: pass
        app.work()
        before = len(os.listdir("/proc/self/fd"))
        for _ in range(3):
            for name in os.listdir(spool := os.environ["FOOTFALL_HOME"] + "/spool"): os.unlink(f"{spool}/{name}")
            dive()
        print(len(os.listdir("/proc/self/fd")) - before)
    """
    assert host.run(EVERYTHING, WORK, main).stdout == "0\n"


def test_a_host_keeps_its_last_free_descriptors(host):
    main = """
        import os, resource, time
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        os.closerange(3, 1024)
        held = [os.dup(1) for _ in range(3, 64)]
        for free in range(1, 5):
            for _ in range(free): os.close(held.pop(0))
            time.sleep(0.3)
            app.work()
            held += [os.dup(1) for _ in range(free)]
        print("done")
    """
    assert host.run_unchanged(WORK, main) == "done\n"


def test_a_daemon_that_reuses_every_descriptor_keeps_its_files_to_itself(host):
    main = """
        import os
        app.work()
        os.closerange(3, 1024); os.chdir("/")
        own = os.open(os.path.dirname(app.__file__) + "/own", os.O_RDWR | os.O_CREAT)
        os.umask(0o777)
        for number in range(own + 1, 1000): os.dup2(own, number)
        for _ in range(3000): app.work()
        print({os.fstat(number).st_size for number in range(own, 1000)})
    """
    assert host.run_unchanged(WORK, main) == "{0}\n"
    assert host.counts() == {"app:work": 3001}


@as_root
def test_a_worker_that_drops_its_privileges_can_write_and_cannot_read(host):
    main = """
        import os
        if not os.fork():
            os.setgid(65534); os.setuid(65534)
            for _ in range(3000): app.work()
            os._exit(0)
        os.wait()
    """
    host.run(EVERYTHING, WORK, main)
    assert not host.spool.folder.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)
    assert {(path.stat().st_uid, path.stat().st_mode & 0o777) for path in host.spool.folder.iterdir()} == {
        (0, 0o600),
        (65534, 0o600),
    }
    assert host.counts() == {"app:work": 3000}


def test_a_torn_last_record_costs_only_itself(host):
    host.run(EVERYTHING, WORK, "import os\nfor _ in range(10): app.work()\nos._exit(0)")
    (part,) = host.spool.folder.glob("*.part")
    os.truncate(part, part.read_bytes().rfind(END) - 5)
    assert host.counts() == {"app:work": 9}
    assert host.losses() == {"the last record was torn": 1}


def test_strange_files_in_the_spool_are_passed_over(host):
    host.run(EVERYTHING, WORK, "app.work()")
    (host.spool.folder / "junk.part").write_bytes(b"junk" * 100)
    (host.spool.folder / "link.part").symlink_to(host.project.root / "app.py")
    os.mkfifo(host.spool.folder / "pipe.part")
    assert host.counts() == {"app:work": 1}
    assert host.losses() == {"a spool part is damaged": 1}


def test_a_chunk_survives_the_wire_and_can_lose_its_users(host):
    pointcuts = f"""{EVERYTHING}capture = {{ who = "n", again = "n" }}\npseudonymise = "who"
        [[context]]\ntarget = "app:work"\nuser = "n"
    """
    host.run(pointcuts, WORK, "app.work('bo')")
    (chunk,) = host.chunks()
    assert Chunk.parse(bytes(chunk)) == chunk
    (span,), (stripped,) = chunk.spans(), chunk.without_users().spans()
    assert (span.person, span.people) == (host.person("bo"), {"who": host.person("bo")})
    assert (stripped.person, stripped.people, stripped.attributes) == (0, {}, {"again": "bo"})


@given(st.data())
def test_any_change_to_a_chunk_is_refused(data):
    wire = bytearray(bytes(Chunk(Process(service="shop"), [], b"Srecord" + END)))
    wire[data.draw(st.integers(0, len(wire) - 1))] ^= data.draw(st.integers(1, 255))
    with pytest.raises(FootfallError):
        Chunk.parse(bytes(wire[: data.draw(st.integers(0, len(wire)))]))
