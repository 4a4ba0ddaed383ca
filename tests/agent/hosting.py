"""Runs small programs under the agent, and reads their spool without the engine."""

import os
import sys
import textwrap
from collections import Counter

import pytest

from footfall_agent.pseudonyms import load_key, person
from footfall_agent.spool.reader import Spool

EVERYTHING = '[[pointcut]]\ntarget = "app:**"\n'

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its account or mount a disk")


class Host:
    def __init__(self, project):
        self.project = project
        self.spool = Spool(project.home)
        self._chunks = []

    def prepare(self, pointcuts, app, main=""):
        self.project.write("pointcuts.toml", pointcuts)
        self.project.write("app.py", app)
        self.project.write("main.py", "import app\n" + textwrap.dedent(main))

    def run(self, pointcuts, app, main, status=0, python=sys.executable):
        self.prepare(pointcuts, app, main)
        return self.project.footfall("run", "--", python, "main.py", status=status)

    def run_unchanged(self, app, main, pointcuts=EVERYTHING):
        """Check that the program does the same with the agent as without, and return what it printed."""
        observed = self.run(pointcuts, app, main, status=None)
        bare = self.project.call(sys.executable, "main.py")
        assert (observed.stdout, observed.stderr, observed.returncode) == (bare.stdout, bare.stderr, bare.returncode)
        return bare.stdout + bare.stderr

    def chunks(self):
        """All that has been recorded so far. The agent must not have swallowed a fault of its own."""
        with self.spool.draining() as pending:
            for item in pending:
                self._chunks.append(item.chunk)
                item.acknowledge()
        assert not [loss for chunk in self._chunks for loss in chunk.losses if "the agent failed" in loss.reason]
        return self._chunks

    def spans(self, name=None):
        """In the order in which they started, each once, as in the store."""
        spans = {(span.span_id, span.start_ns): span for chunk in self.chunks() for span in chunk.spans()}
        return sorted((span for span in spans.values() if name in (None, span.name)), key=lambda span: span.start_ns)

    def counts(self):
        return Counter(span.name for span in self.spans())

    def attributes(self, name=None):
        return [span.attributes for span in self.spans(name)]

    def actors(self, name, *users):
        """The user and customer of each span, given the names that users may have."""
        known = {self.person(user): user for user in ("", *users)}
        return [(known[span.person], span.customer) for span in self.spans(name)]

    def losses(self):
        losses = Counter()
        for chunk in self.chunks():
            for loss in chunk.losses:
                losses[loss.reason] += loss.count
        return losses

    def features(self):
        return {feature for chunk in self.chunks() for feature in chunk.process.features}

    def person(self, name):
        return person(load_key(str(self.project.home)), name)
