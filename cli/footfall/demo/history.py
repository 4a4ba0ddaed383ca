"""The months before the agent: the helpdesk's logs, and what its pages reported."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from footfall.demo.logfiles import logging_to
from footfall.demo.population import HISTORY_DAYS, Operator, operators, pick
from footfall.demo.visits import Visit

_PAGES = {"/cards/:id": 9, "/queue": 6, "/knowledge": 3, "/reports": 1}
_SHORTCUTS = {"Ctrl+S": 8, "Ctrl+K": 4, "Alt+N": 3}


@dataclass(slots=True)
class _Clock:
    now: float = 0

    def advance(self, seconds: float) -> None:
        self.now += seconds


def _visits(random: Random) -> Iterator[tuple[Operator, int, datetime]]:
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    for days_ago in range(HISTORY_DAYS, 0, -1):
        day = today - timedelta(days=days_ago)
        for operator in operators():
            if random.random() < operator.chance_of_visit(days_ago) * (1 if day.weekday() < 5 else 0.08):
                yield operator, days_ago, day + timedelta(hours=random.uniform(7, 16))


def write_logs(folder: Path) -> None:
    """Run the helpdesk under a scripted clock."""
    random, clock = Random(2), _Clock()
    with logging_to(folder, "helpdesk", lambda: clock.now):
        for operator, days_ago, start in _visits(Random(3)):
            clock.now = start.timestamp()
            Visit(operator, days_ago, random, clock.advance).make()


def browser_events() -> Iterator[tuple[str, list[dict[str, object]]]]:
    """For each visit, the user agent and the events that /footfall.js would send."""
    random = Random(4)
    for operator, _, start in _visits(Random(3)):
        width, height = operator.screen
        context = {
            "window": f"{width // pick(random, {1: 5, 2: 1})}x{height - 140}",
            "screen": f"{width}x{height}",
            "language": operator.settings.get("language", "en"),
        }
        actions = [("page.view", {"page": pick(random, _PAGES)}) for _ in range(random.randint(1, 3))]
        if operator.settings.get("shortcuts") == "on":
            actions.append(("shortcut", {"keys": pick(random, _SHORTCUTS)}))
        # The web pages know one customer by an older name, which footfall.toml declares as an alias.
        who = {"customer": operator.customer.name.replace("elm", "elm-group"), "user": operator.name}
        yield (
            operator.browser,
            [
                {"name": name, "time": start + timedelta(seconds=40 * step), "properties": context | detail, **who}
                for step, (name, detail) in enumerate(actions, 1)
            ],
        )
