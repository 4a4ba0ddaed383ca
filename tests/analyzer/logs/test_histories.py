"""Random histories of writing, rotating, ingesting and dying, against a plain read of the final files."""

import gzip
import re
from contextlib import suppress
from datetime import datetime
from itertools import count
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analyzer.logs.folder import HEADER, RULES, Logs, line

TRACE = "java.lang.Error\n\tat a.B.c(B.java:1)\nCaused by: java.io.IOException\n"
EDITED_RULES = RULES.replace('"open"', '"opened"')

steps = st.one_of(
    st.tuples(st.just("log"), st.sampled_from(["event", "twice", "noise", "trace", "cause", "bad", "flood"])),
    st.tuples(st.just("log in part"), st.integers(1, 70)),
    st.tuples(st.sampled_from(["rename", "copy", "copy and truncate", "truncate with padding", "compress"])),
    st.tuples(st.sampled_from(["edit rules", "edit timezone", "ingest a selection"])),
    st.tuples(st.just("die"), st.integers(1, 6)),
    st.tuples(st.just("ingest")),
)


class Killed(BaseException):
    pass


class History:
    def __init__(self, logs):
        self.logs = logs
        self.numbers = count(1)
        self.unwritten = ""
        self.rotated = []
        self.rules, self.hours = RULES, 0
        self.live = logs.write("app.log", "")
        self.begin()

    def begin(self):
        self.write(line("starting", "08:00:00") + line("opened tab 0", "08:00:00"))
        self.log("event")

    def write(self, text):
        self.logs.append("app.log", self.unwritten + text)
        self.unwritten = ""

    def event(self):
        number = next(self.numbers)
        return line(f"opened tab {number + 100}", f"09:{number // 60 % 60:02}:{number % 60:02}", f"zoë{number % 3}")

    def log(self, kind):
        texts = {
            "event": self.event,
            "twice": lambda: self.event() * 2,
            "noise": lambda: line("nothing happened"),
            "trace": lambda: line("could not save") + TRACE,
            "cause": lambda: f"Caused by: a.Cause{next(self.numbers)}\n",
            "bad": lambda: line("opened tab 7", "99:00:00"),
            "flood": lambda: "".join(self.event() + line("padding " * 100) for _ in range(90)),
        }
        self.write(texts[kind]())

    def rotate(self, keep_live):
        self.write("")
        self.rotated.insert(0, self.logs.path("app.log.0"))
        if keep_live:
            self.rotated[0].write_bytes(self.live.read_bytes())
        else:
            self.live.rename(self.rotated[0])
        for index, path in reversed(list(enumerate(self.rotated))):
            self.rotated[index] = path.rename(path.with_name(f"app.log.{index + 1}{'.gz' * (path.suffix == '.gz')}"))

    def play(self, step, argument=None):
        match step:
            case "log":
                self.log(argument)
            case "log in part":
                text = self.event()
                self.write(text[:argument])
                self.unwritten = text[argument:]
            case "copy":
                self.logs.write("backup.log", self.live.read_bytes())
            case "rename" | "copy and truncate" | "truncate with padding":
                self.rotate(keep_live=step != "rename")
                self.live.write_bytes(bytes(300 if step == "truncate with padding" else 0))
                self.begin()
            case "compress":
                for index, path in enumerate(self.rotated):
                    if path.suffix != ".gz":
                        self.rotated[index] = self.logs.write(f"{path.name}.gz", gzip.compress(path.read_bytes()))
                        path.unlink()
            case "edit rules" | "edit timezone":
                self.rules = {RULES: EDITED_RULES}.get(self.rules, RULES) if step == "edit rules" else self.rules
                self.hours += step == "edit timezone"
                self.logs.configure(rules=self.rules, more=f"timezone = '+{self.hours:02}:00'")
            case "ingest a selection":
                self.logs.ingest(events=("failure",))
            case "die":
                self.ingest_until_write(argument)
            case "ingest":
                self.logs.ingest()

    def ingest_until_write(self, last):
        """Every write is durable when it returns, so dying can only come between two."""
        engine, writes = self.logs.store.local, count(1)

        def dying(method):
            def call(*arguments):
                if next(writes) > last:
                    raise Killed
                return method(*arguments)

            return call

        with patch.multiple(engine, execute=dying(engine.execute), insert=dying(engine.insert)), suppress(Killed):
            self.logs.ingest()

    def clean_read(self):
        events, rejected = [], 0
        for path in [self.live, *self.rotated]:
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            records = []
            for number, text in enumerate(data.replace(b"\0", b"").decode().splitlines(), 1):
                if found := re.match(HEADER, text):
                    records.append((number, found, [found["message"]]))
                else:
                    records[-1][2].append(text)
            for number, found, texts in records:
                tab = re.fullmatch(r"opened tab (\d+)", texts[0])
                matches = [("open" if self.rules == RULES else "opened", tab[1])] if tab else []
                matches += [("failure", cause) for cause in re.findall(r"Caused by: ([\w.]+)", "\n".join(texts))[-1:]]
                if " 99:" in found["timestamp"]:
                    rejected += 1
                    continue
                time = datetime.fromisoformat(f"{found['timestamp']}+{self.hours:02}:00")
                events += [(f"logs/acme/{path.name}:{number}", name, value, time) for name, value in matches]
        return sorted(events), rejected


@settings(max_examples=25)
@given(st.lists(steps, min_size=6, max_size=18))
def test_any_history_ends_as_a_clean_read_would(shared_store, tmp_path_factory, story):
    logs = Logs(shared_store, tmp_path_factory.mktemp("history"))
    history = History(logs)
    for step in [("ingest",), *story]:
        history.play(*step)
    assert not any(report.problem for report in logs.ingest())
    events, rejected = history.clean_read()
    assert logs.rows("origin, name, attributes['tab'] || attributes['cause'], time") == events
    assert sum(number for _, _, number in logs.losses()) == rejected
    assert not any(report.tally for report in logs.ingest())
