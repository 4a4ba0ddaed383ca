"""Puts a few events in a store, and asks about them."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count

from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.questions import Request, ask
from footfall_analyzer.store import Store
from tests.analyzer.databases import vendor
from tests.project import Project

_ids = count(1)


def moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def micros(time):
    return (time - datetime.fromtimestamp(0, UTC)) // timedelta(microseconds=1)


def event(name, user="ann", customer="acme", at="2026-03-02 09:00", source="agent", **fields):
    return Event(name, micros(moment(at)), next(_ids), source, customer=customer, user=user, **fields)


def configured(project, store, config="", events=()):
    write_events(store, list(events))
    return vendor.configured(project, store, config)


@contextmanager
def shared_workspace(tmp_path_factory, config, events):
    """For a module whose tests do not change the store."""
    project = Project(tmp_path_factory.mktemp("shared"))
    with Store(project.home) as store:
        yield configured(project, store, config, events)


def measure(store, *features, customer="", since="2026-01-01", until="2027-01-01", source="agent"):
    rows = [(source, customer, feature, moment(since), moment(until)) for feature in features]
    store.insert("measurements", ("source", "customer", "feature", "since", "until"), rows)


def rows(workspace, question, columns, parameters=None, **options):
    answer = ask(workspace, Request(question, parameters or {}, **options))
    return [tuple(row[answer.columns.index(column)] for column in columns.split()) for row in answer.rows]
