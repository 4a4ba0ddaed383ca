"""The host cannot tell, and every call is counted all the same."""

import json
import sys
import venv

import pytest

from tests.agent.hosting import EVERYTHING

WORK = "def work(n=0): return n"


def test_a_traceback_shows_only_the_hosts_frames(host):
    output = host.run_unchanged("def outer(): inner()\ndef inner(): raise KeyError('x')", "app.outer()")
    assert "KeyError" in output
    outer, inner = host.spans()
    assert (outer.error, inner.error) == ("KeyError", "KeyError")
    assert (inner.parent_id, inner.trace_id, outer.parent_id) == (outer.span_id, outer.trace_id, 0)


@pytest.mark.parametrize("when", ["1or n", r"n != '\d'", "n is not -1", "n or (-1)[0]"])
def test_python_does_not_warn_the_host_about_an_expression(host, when):
    host.prepare(
        f"{EVERYTHING}when = {json.dumps(when)}", WORK, "app.work(1); import warnings; print(warnings.filters)"
    )
    bare = host.project.call(sys.executable, "main.py")
    observed = host.project.call(sys.executable, "main.py", env=host.project.env | {"FOOTFALL_AGENT": "1"})
    assert (observed.stdout, observed.stderr) == (bare.stdout, "")
    assert host.counts() or host.losses()


def test_only_named_functions_match(host):
    app = """
        import dataclasses, functools
        type Alias[T: int] = list[T]
        @dataclasses.dataclass
        class Point:
            x: int
            @property
            def double(self): return sum(n for n in map(lambda n: n, (self.x, self.x)))
            @classmethod
            def origin(cls): return cls(0)
            @staticmethod
            def unit(): return 1
        def generic[T](value: T) -> T:
            def nested(): return value
            return nested()
        @functools.cache
        def cached(): pass
    """
    main = """
        print(app.Point.origin().double, app.Point.unit(), app.generic(1), app.cached(), app.cached())
        print(app.Alias.__value__, app.Alias.__type_params__[0].__bound__, app.generic.__annotations__)
    """
    host.run_unchanged(app, main)
    names = ["Point.double", "Point.origin", "Point.unit", "generic", "generic.<locals>.nested", "cached"]
    assert host.counts() == {f"app:{name}": 1 for name in names}
    assert host.features() == host.counts().keys()


def test_a_generator_is_one_span_however_it_ends(host):
    app = """
        def numbers():
            yield 1
            yield 2
        async def stream():
            yield 1
            yield 2
    """
    main = """
        import asyncio
        print(list(app.numbers()))
        app.numbers().close()
        closed = app.numbers(); next(closed); closed.close()
        next(app.numbers())
        thrown = app.numbers(); next(thrown)
        try: thrown.throw(KeyError())
        except KeyError: pass
        async def main():
            print([n async for n in app.stream()])
            async for n in app.stream(): break
        asyncio.run(main())
        left_open = app.numbers(); next(left_open)
    """
    host.run_unchanged(app, main)
    assert [span.error for span in host.spans("app:numbers")] == ["", "", "", "KeyError", ""]
    assert host.counts()["app:stream"] == 2


def test_generators_that_the_collector_closes_are_freed_and_counted(host):
    app = """
        def loop(holder):
            yield
    """
    main = """
        import gc
        for _ in range(20_000):
            holder = []
            holder.append(app.loop(holder))
            next(holder[0])
        del holder
        gc.collect()
        print(sum(type(found).__name__ == "frame" for found in gc.get_objects()) < 2000)
    """
    assert host.run_unchanged(app, main) == "True\n"
    assert host.counts() == {"app:loop": 20_000}


def test_objects_die_when_they_would_have(host):
    app = """
        class Noisy:
            size = 1
            def __del__(self): print("freed")
        def drop(thing):
            del thing
            print("after del")
            return Noisy()
        def fail(thing): raise KeyError
    """
    main = """
        import gc
        gc.disable()
        app.drop(app.Noisy())
        print("after the call")
        try: app.fail(app.Noisy())
        except KeyError: pass
        print("after the failure")
        until_exit = app.Noisy()
    """
    captures = 'capture = { size = "thing.size", broken = "thing.missing", result = "result" }'
    host.run_unchanged(app, main, EVERYTHING + captures)
    assert host.counts()["app:Noisy.__del__"] == 4


def test_recursion_goes_as_deep_and_what_is_lost_there_is_counted(host):
    main = """
        try: app.endless(1)
        except RecursionError as error: print(error.__context__, app.deepest > 990)
        app.work()
        open("depth", "a").write(f"{app.deepest} ")
    """
    host.run_unchanged(f"{WORK}\ndef endless(n):\n global deepest; deepest = n; endless(n + 1)", main)
    depth = int((host.project.root / "depth").read_text().split()[0])
    assert host.counts()["app:endless"] + host.losses().total() == depth
    assert host.spans("app:work")[0].parent_id == 0


@pytest.mark.parametrize("raised", ["TimeoutError", "ValueError", "KeyboardInterrupt", "SystemExit"])
def test_what_a_signal_handler_raises_inside_the_agent_reaches_the_host(host, raised):
    main = f"""
        import signal, time
        def interrupt(number, frame): raise {raised}
        signal.signal(signal.SIGALRM, interrupt)
        for _ in range(200):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.0003)
                deadline = time.monotonic() + 5
                while time.monotonic() < deadline: app.work("text")
                print("swallowed")
                break
            except {raised}: pass
    """
    assert host.run_unchanged(WORK, main, EVERYTHING + 'capture = { n = "n" }') == ""
    assert host.counts()["app:work"] > 0


def test_modules_path_descriptors_threads_and_signals_are_as_without(host):
    main = """
        import os, sys
        app.work()
        print(sorted(name for name in sys.modules if not name.startswith("encodings")), sys.path)
        print([type(finder).__name__ for finder in sys.meta_path], sys.dont_write_bytecode)
        import signal, threading
        print(os.open("main.py", os.O_RDONLY), threading.active_count(), sys.gettrace(), sys.getprofile())
        print([signal.getsignal(number) for number in signal.valid_signals()])
    """
    host.run_unchanged(WORK, main, EVERYTHING + '[[pointcut]]\ntarget = "cmath:sqrt"\non = "call"')


def test_the_hosts_modules_win_over_those_that_the_agent_uses(host):
    for name in ("tomllib", "resource", "struct", "wrapt", "inspect", "token"):
        host.project.write(f"{name}.py", f"print('own {name}')")
    pointcuts = '[[pointcut]]\ntarget = "app:work"\non = "call"\ncapture = { n = "n" }'
    host.run_unchanged(WORK, "import tomllib, resource, struct, wrapt, inspect, token\napp.work(3)", pointcuts)
    assert host.attributes() == [{"n": "3"}]


def test_tracers_profilers_and_debuggers_see_only_the_host(host):
    main = """
        import cProfile, io, pdb, pstats, sys
        seen = []
        def trace(frame, event, argument):
            seen.append((frame.f_code.co_name, event))
            return trace
        sys.settrace(trace); app.work(); sys.settrace(None)
        sys.setprofile(trace); app.work(); sys.setprofile(None)
        with cProfile.Profile() as profile: app.work()
        print(seen, sorted(name for _, _, name in pstats.Stats(profile).stats))
        pdb.Pdb(stdin=io.StringIO("where\\nnext\\ncontinue\\n"), stdout=sys.stdout, readrc=False).runcall(app.work)
    """
    host.run_unchanged(WORK, main)
    assert host.counts() == {"app:work": 4}


@pytest.mark.parametrize("core", ["sysmon", "ctrace"])
def test_coverage_reports_the_same(host, core):
    host.project.env["COVERAGE_CORE"] = core
    main = """
        import coverage
        measuring = coverage.Coverage(data_file=None)
        with measuring.collect(): app.choose(True)
        measuring.report(show_missing=True)
    """
    output = host.run_unchanged("def choose(first):\n if first:\n  return 1\n return 2", main)
    assert "app.py" in output
    assert host.counts() == {"app:choose": 1}


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_children_are_counted_however_they_start(host, method):
    main = f"""
        import multiprocessing
        def own(n): return app.work(n)
        if __name__ == "__main__":
            app.work()
            with multiprocessing.get_context("{method}").Pool(2) as pool: print(sum(pool.map(own, range(300))))
    """
    host.run_unchanged(WORK, main, '[[pointcut]]\ntarget = ["app:*", "main:own"]')
    assert host.counts() == {"app:work": 301, "main:own": 300}


def test_a_call_that_forks_counts_once_and_a_fork_in_c_is_noticed(host):
    main = """
        import ctypes, os
        for fork in (app.split, ctypes.PyDLL(None).fork):
            child = fork()
            for _ in range(100): app.work()
            if not child: os._exit(0)
            os.wait()
    """
    host.run_unchanged(f"import os\n{WORK}\ndef split(): return os.fork()", main)
    assert host.counts() == {"app:work": 400, "app:split": 1}


def test_subinterpreters_and_reloads_are_counted(host):
    main = """
        import importlib
        from concurrent import interpreters
        app.work(); importlib.reload(app).work()
        other = interpreters.create()
        other.exec("import sys; sys.path.insert(0, '.'); import app; print(app.work(7), flush=True)")
        other.close()
    """
    assert host.run_unchanged(WORK, main) == "7\n"
    assert host.counts() == {"app:work": 3}


def test_replaced_clocks_and_built_ins_see_no_call_of_the_agents(host):
    main = """
        import os, random, time
        from unittest import mock
        random.seed(1)
        with mock.patch("time.monotonic") as clock, mock.patch("os.getpid") as pid, mock.patch("builtins.open") as file:
            for _ in range(3000): app.work()
        print(clock.called, pid.called, file.called, random.random())
    """
    host.run_unchanged(WORK, main, EVERYTHING + "sample = 0.9")
    assert host.counts()["app:work"] > 2500


def test_an_audit_hook_that_refuses_the_agent_does_not_harm_the_host(host):
    main = """
        import sys
        def refuse(event, arguments):
            if event in ("open", "sys._getframe", "compile"): raise PermissionError(event)
        sys.addaudithook(refuse)
        print(app.work(1))
    """
    assert host.run_unchanged(WORK, main) == "1\n"


def test_isolated_mode_is_counted_and_no_site_is_left_alone(host):
    host.prepare(EVERYTHING, f"{WORK}\nprint(work(5))")
    for option in ("-I", "-S"):
        done = host.project.footfall("run", "--", sys.executable, option, "app.py")
        assert (done.stdout, done.stderr) == ("5\n", "")
    assert host.counts() == {"app:work": 1}


def test_another_virtualenv_keeps_its_sitecustomize_and_sees_none_of_our_packages(host, tmp_path):
    venv.create(tmp_path / "other", symlinks=True)
    (packages,) = tmp_path.glob("other/lib/*/site-packages")
    (packages / "sitecustomize.py").write_text("print('own start')")
    main = """
        import cmath, importlib.util, sitecustomize
        found = [importlib.util.find_spec(name) for name in ("wrapt", "click", "footfall_agent")]
        print(found, app.work(), cmath.sqrt(1))
    """
    pointcuts = EVERYTHING + '[[pointcut]]\ntarget = "cmath:sqrt"\non = "call"'
    done = host.run(pointcuts, WORK, main, python=tmp_path / "other/bin/python")
    assert (done.stdout, done.stderr) == ("own start\n[None, None, None] 0 (1+0j)\n", "")
    assert host.counts() == {"app:work": 1, "cmath:sqrt": 1}
