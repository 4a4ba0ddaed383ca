"""The questions on intervals, against a simulation's own record of its visits."""

import random
import statistics
from collections import defaultdict
from dataclasses import dataclass

import pytest

from footfall_agent.errors import UsageError
from footfall_analyzer.events.rows import Event, write_events
from footfall_analyzer.questions import Request, ask, choices, read_catalogue
from tests.analyzer.databases.vendor import configured

CONFIG = """
[[interval]]
name = "card"
start = "card.open"
end = "card.close"
key = "card"
closed_by = "logout"
timeout = "8h"
[customers]
staff = ["support"]
known.acme = { aliases = ["acme_prod"], groups = ["plan/gold"] }
known.bolt.groups = ["plan/gold"]
known.crux.groups = ["plan/free"]
"""
MARCH = 1_772_323_200_000
DAY = 86_400_000
SEGMENTS = {
    "none": lambda visit: (),
    "customer": lambda visit: (visit.customer,),
    "plan": lambda visit: ("free" if visit.customer == "crux" else "gold",),
}


@dataclass
class Visit:
    customer: str
    user: str
    kind: str
    start: int | None
    end: int | None
    ending: str


def simulate():
    dice, visits, events = random.Random(1), [], []

    def happen(name, at, **attributes):
        stored_as = dice.choice([customer, "acme_prod"]) if customer == "acme" else customer
        events.append(Event(name, at * 1000, len(events), "log", customer=stored_as, user=user, attributes=attributes))

    for customer in ("acme", "bolt", "crux"):
        for user in ("ann", "bo", "cy", "di", "support", ""):
            for morning in (MARCH, MARCH + DAY):
                logout = morning + 600_000 if dice.random() < 0.5 else None
                for _ in range(dice.randrange(12)):
                    card, kind = str(len(events)), dice.choice(["call", "call", "asset", "", f"of {user} {customer}"])
                    start = morning + dice.randrange(60_000)
                    end, ending = start + int(dice.expovariate(1 / 15_000)) + 1, "card.close"
                    if (fate := dice.random()) < 0.1:
                        start = None
                    elif fate < 0.3:
                        end, ending = logout, "logout" if logout else "(unclosed)"
                    if start:
                        happen("card.open", start, card=card, **{"kind": kind} if kind else {})
                    if ending == "card.close":
                        happen("card.close", end, card=card)
                    visits.append(Visit(customer, user, kind, start, end, ending))
                if logout:
                    happen("logout", logout)
    return [visit for visit in visits if visit.user != "support"], events


VISITS, EVENTS = simulate()
BEGUN = [visit for visit in VISITS if visit.start]


@pytest.fixture
def workspace(project, store):
    write_events(store, EVENTS)
    return configured(project, store, CONFIG)


def grouped(visits, key):
    groups = defaultdict(list)
    for visit in visits:
        groups[key(visit)].append(visit)
    return sorted(groups.items())


def lengths(visits):
    return [visit.end - visit.start for visit in visits if visit.start and visit.end]


def middle_and_p90(numbers):
    if not numbers:
        return None, None
    return statistics.median(numbers), pytest.approx(statistics.quantiles(numbers, n=10, method="inclusive")[-1])


def users(visits):
    return len({(visit.customer, visit.user) for visit in visits if visit.user})


def rows(workspace, question, parameters=None, **options):
    return sorted(ask(workspace, Request(question, {"interval": "card", **(parameters or {})}, **options)).rows)


def time_spent(visits, by):
    return [
        (
            *(*segment, len(lengths(each)), *middle_and_p90(lengths(each))),
            *(sum(not visit.end for visit in each), sum(not visit.start for visit in each), users(each)),
        )
        for segment, each in grouped(visits, SEGMENTS[by])
    ]


def peaks(visits, by):
    def peak(own):
        return max(sum(other.start <= visit.start < other.end for other in own) for visit in own)

    found = []
    for segment, each in grouped([visit for visit in visits if visit.end and visit.user], SEGMENTS[by]):
        most = [peak(own) for _, own in grouped(each, lambda visit: (visit.customer, visit.user))]
        found.append((*segment, max(most), *middle_and_p90(most), len(most)))
    return found


def test_time_spent_and_concurrent(project, any_store):
    write_events(any_store, EVENTS)
    workspace = configured(project, any_store, CONFIG)
    assert rows(workspace, "time-spent", by="plan") == time_spent(VISITS, "plan")
    assert rows(workspace, "concurrent") == peaks(BEGUN, "customer")


def test_time_spent_keeps_to_the_period_and_customers(workspace):
    chosen = [visit for visit in VISITS if visit.customer == "acme" and (visit.start or visit.end) >= MARCH + DAY]
    assert rows(workspace, "time-spent", since="2026-03-02", customers=("acme",)) == time_spent(chosen, "none")
    assert rows(workspace, "time-spent", since="2026-04") == []


def test_concurrent_counts_one_kind_and_what_was_open_when_the_period_began(workspace):
    calls = [visit for visit in BEGUN if visit.kind == "call"]
    assert rows(workspace, "concurrent", {"attribute": "kind", "value": "call"}, by="none") == peaks(calls, "none")
    open_then = [visit for visit in BEGUN if visit.start < MARCH + DAY and (visit.end or 0) > MARCH + 30_000]
    assert rows(workspace, "concurrent", since="2026-03-01T00:00:30", until="2026-03-02", by="plan") == peaks(
        open_then, "plan"
    )


def test_concurrent_refuses_a_value_of_no_attribute(workspace):
    with pytest.raises(UsageError, match=r"^concurrent: a value needs an attribute"):
        rows(workspace, "concurrent", {"value": "call"})


def test_time_by_kind_and_brief_visits_fold_rare_kinds(workspace):
    kinds = grouped(BEGUN, lambda visit: "(other)" if visit.kind.startswith("of ") else visit.kind or "(none)")
    brief = {kind: sum(length <= 4000 for length in lengths(each)) for kind, each in kinds}
    rare = {kind: len({visit.kind for visit in each}) * (kind == "(other)") for kind, each in kinds}
    parameters = {"attribute": "kind", "within": "4s"}
    assert rows(workspace, "time-spent-by", parameters) == [
        (
            *(kind, len(lengths(each)), *middle_and_p90(lengths(each)), brief[kind]),
            *(sum(not visit.end for visit in each), users(each), rare[kind]),
        )
        for kind, each in kinds
    ]
    assert rows(workspace, "closed-quickly", parameters) == [
        (kind, len(lengths(each)), brief[kind], round(100 * brief[kind] / len(lengths(each)), 1), rare[kind])
        for kind, each in kinds
    ]
    assert [row[:3] for row in rows(workspace, "closed-quickly", {"within": "4s"})] == [
        ("(all)", len(lengths(BEGUN)), sum(brief.values()))
    ]


def test_pickers_offer_the_intervals_and_their_attributes(workspace):
    question = read_catalogue(workspace.config)["time-spent-by"]
    assert choices(workspace, question, "interval") == ["card"]
    assert choices(workspace, question, "attribute", {"interval": "card"}) == ["card", "kind"]


def test_endings(workspace):
    assert rows(workspace, "interval-endings") == [
        (ending, len(each), round(100 * len(each) / len(BEGUN), 1), users(each))
        for ending, each in grouped(BEGUN, lambda visit: visit.ending)
    ]
