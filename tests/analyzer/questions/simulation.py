"""A simulated helpdesk that keeps its own record of what its users did."""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from footfall_analyzer.databases.pulling import pull
from footfall_analyzer.events.rows import Event, write_events
from tests.analyzer.databases.vendor import COMPACT, FOUND, customer_database
from tests.analyzer.questions.scene import configured, measure, micros, moment

CONFIG = f"""{FOUND}{COMPACT}
[answers]
timezone = "America/New_York"

[customers]
staff = ["support"]
test = ["sandbox"]
modules = {{ cards = ["card.*"], reports = ["report.*"], kiosk = ["kiosk.*"] }}

[customers.known]
acme = {{ aliases = ["ACME Ltd"], groups = ["region/north/coast"], bought = ["cards", "reports"] }}
bolt = {{ groups = ["region/north"], bought = ["reports", "kiosk"] }}
crux = {{ groups = ["region/south"], bought = ["cards", "reports"] }}
dune = {{ groups = ["region/south"], bought = ["cards"] }}
"""
USERS = {"acme": 14, "bolt": 9, "crux": 8, "dune": 5, "sandbox": 2}
REGION = {"acme": "north", "bolt": "north", "crux": "south", "dune": "south"}
BOUGHT = {"acme": ["cards", "reports"], "bolt": ["kiosk", "reports"], "crux": ["cards", "reports"], "dune": ["cards"]}
FEATURES = ["page.view", "search", "card.open", "card.save", "card.new", "report.run"]
MEASURED = [*FEATURES, "export", "report.print"]
START, DAYS = moment("2026-01-05"), 110


@dataclass(frozen=True)
class Action:
    time: datetime
    position: int
    name: str
    customer: str
    user: str
    error: str = ""
    attributes: dict = field(default_factory=dict)

    @property
    def person(self):
        return (self.customer, self.user) if self.user else None


def _attributes(dice, name):
    match name:
        case "search":
            term = f"term{int(dice.expovariate(0.08))}"
            return {"query": term, "hits": str(dice.randrange(3))} if dice.random() < 0.9 else {}
        case "page.view":
            width = str(dice.choice([800, 1024, 1280, 1280, 1366, dice.randrange(300, 4000)]))
            return {"browser": dice.choice(["Edge", "Firefox"]), "width": width, "page": f"/p{dice.randrange(3)}"}
        case "card.open" | "card.save" | "card.new":
            return {"kind": dice.choice(["incident", "change"]), "by": dice.choice(["key", "mouse", "mouse"])}
    return {}


def _actions():
    dice, actions = random.Random(7), []
    for customer, size in USERS.items():
        names = [name for name in FEATURES if (customer, name) != ("crux", "report.run")]
        for number, user in enumerate(["", "support", *(f"operator{n}" for n in range(size))]):
            last_day = 70 if customer == "dune" and number > 2 else DAYS
            first_day = dice.randrange(50)
            for _ in range(dice.randrange(4, 16)):
                time = START + timedelta(days=dice.uniform(first_day, last_day))
                for name in dice.choices(names, k=dice.randrange(1, 9)):
                    time += timedelta(seconds=dice.choice([0, 0, 5, 40, 700]))
                    error = dice.choice(["KeyError", "OSError"]) if dice.random() < 0.04 else ""
                    actions.append(Action(time, len(actions), name, customer, user, error, _attributes(dice, name)))
    return actions


_ALL = _actions()
RECORD = sorted(
    (action for action in _ALL if action.user != "support" and action.customer != "sandbox"),
    key=lambda action: (action.time, action.position),
)
SETTINGS = {
    customer: {f"operator{n}": ["on", "off"][n % 2] for n in range(USERS[customer]) if n % 3}
    for customer in ("acme", "bolt", "crux")
}


def fill(project, store):
    """The events arrive out of order, and some of them twice. Half of acme's come under its other name."""
    workspace = configured(project, store, CONFIG)
    events = [
        Event(
            each.name,
            micros(each.time),
            each.position,
            "agent",
            customer="ACME Ltd" if each.customer == "acme" and each.position % 2 else each.customer,
            user=each.user,
            error=each.error,
            attributes=each.attributes,
            position=each.position,
        )
        for each in _ALL
    ]
    random.Random(1).shuffle(events)
    write_events(store, events[:1000])
    write_events(store, events[500:])
    measure(store, *MEASURED)
    for customer, values in SETTINGS.items():
        customer_database(project, customer, [(user, "compact", value) for user, value in values.items()])
    assert not any(outcome.error for outcome in pull(workspace))
    return workspace
