"""What a simulated operator does in one visit to the helpdesk."""

from collections.abc import Callable
from itertools import count
from random import Random

from footfall.demo.helpdesk import cards, reports, web
from footfall.demo.helpdesk.search import knowledge
from footfall.demo.helpdesk.tabs import Tab
from footfall.demo.population import Operator, pick

EXPORT_RELEASED_DAYS_AGO = 56

_KINDS = {"call": 12, "incident": 7, "change": 3, "booking": 2}
_QUERIES = {"printer": 9, "password": 8, "vpn": 5, "laptop": 3, "wifi": 2, "parking": 3, "expense claim": 2}
_REPORTS = {"backlog": 8, "response times": 5, "workload": 4, "audit trail": 1}


class Visit:
    """`pause` is told how many seconds pass before each request."""

    def __init__(self, operator: Operator, days_ago: int, random: Random, pause: Callable[[float], object]) -> None:
        self._operator = operator
        self._days_ago = days_ago
        self._random = random
        self._pause = pause
        self._request = web.Request(operator.customer.name, web.User(operator.name, operator.browser))
        self._tab_numbers = count(random.randrange(1, 900))

    def make(self) -> None:
        uses = self._operator.customer.uses
        tasks = {
            self._work_on_card: 6,
            self._search: 3 * uses("knowledge"),
            self._report: 4 * (uses("reports") and self._operator.is_manager),
        }
        self._do(0, web.login)
        for _ in range(self._random.randint(1, 6)):
            pick(self._random, tasks)()
        if self._chance(0.75):
            self._do(90, web.logout)

    def _work_on_card(self) -> None:
        kind = pick(self._random, _KINDS)
        is_new = self._chance(0.5)
        card = (self._do(60, cards.create, kind, self._control()) if is_new else None) or cards.KINDS[kind](kind)
        tab = Tab(next(self._tab_numbers), kind)
        self._do(1 if is_new else 60, tab.open)
        if self._chance(0.4 if kind == "change" else 0.1):
            self._do(2, tab.close)  # The wrong card.
            return
        if self._chance(0.6):
            self._do(20, tab.edit)
            for _ in range(pick(self._random, {0: 2, 1: 6, 2: 2, 3: 1})):
                self._do(180 if kind == "incident" else 70, card.save, self._control())
        if self._chance(0.8):
            self._do(30, tab.close)

    def _search(self) -> None:
        # Some searches are one person's own, and no answer will show them.
        query = f"call {self._random.randrange(10**6)}" if self._chance(0.08) else pick(self._random, _QUERIES)
        hits = self._do(45, knowledge.find, query)
        if hits and self._chance(0.7):
            self._do(8, knowledge.read, hits[0])

    def _report(self) -> None:
        rows = self._do(120, reports.run, pick(self._random, _REPORTS))
        if self._days_ago <= EXPORT_RELEASED_DAYS_AGO and self._chance(0.5):
            self._do(25, reports.export, rows, pick(self._random, {"xlsx": 6, "pdf": 3, "csv": 2}))

    def _control(self) -> str:
        shortcut = {"on": 12, "off": 0}.get(self._operator.settings.get("shortcuts", ""), 1)
        return pick(self._random, {"toolbar": 7, "menu": 3, "shortcut": shortcut})

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _do[T](self, typical_seconds: float, view: Callable[..., T], *arguments: object) -> T | None:
        self._pause(typical_seconds * self._random.lognormvariate(0, 0.7))
        return web.handle(self._request, view, *arguments)
