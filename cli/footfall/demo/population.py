"""The simulated customers and their operators. Everything follows from a fixed seed."""

from dataclasses import dataclass
from functools import cache
from random import Random

HISTORY_DAYS = 126

_WINDOWS, _MAC = "Windows NT 10.0; Win64; x64", "Macintosh; Intel Mac OS X 10_15_7"
_CHROME = "Mozilla/5.0 ({}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 Safari/537.36"
_BROWSERS = {
    _CHROME.format(_WINDOWS, 142): 8,
    _CHROME.format(_WINDOWS, 138): 2,
    _CHROME.format(_MAC, 142): 2,
    _CHROME.format(_WINDOWS, 142) + " Edg/142.0.0.0": 5,
    f"Mozilla/5.0 ({_WINDOWS}; rv:140.0) Gecko/20100101 Firefox/140.0": 3,
    f"Mozilla/5.0 ({_MAC}) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.6 Safari/605.1.15": 2,
}
_SCREENS = {(1920, 1080): 9, (2560, 1440): 4, (1536, 864): 5, (1366, 768): 2}


@dataclass(frozen=True, slots=True)
class Customer:
    name: str
    size: int
    language: str
    bought: tuple[str, ...] = ("cards", "knowledge", "reports")
    ignores: tuple[str, ...] = ()
    fading: bool = False

    def uses(self, module: str) -> bool:
        return module in self.bought and module not in self.ignores


CUSTOMERS = (
    Customer("alder", 34, "sv"),
    Customer("birch", 12, "fi", bought=("cards", "knowledge")),
    Customer("cedar", 26, "nl"),
    Customer("elm", 9, "de", ignores=("reports",)),
    Customer("hazel", 21, "en"),
    Customer("larch", 14, "en", fading=True),
    Customer("maple", 7, "fr", ignores=("knowledge",)),
    Customer("rowan", 6, "en", bought=("cards",)),
)


@dataclass(frozen=True, slots=True)
class Operator:
    """`joined` and `left` count days before today."""

    customer: Customer
    name: str
    browser: str
    screen: tuple[int, int]
    is_manager: bool
    keenness: float
    joined: int
    left: int
    settings: dict[str, str]

    def chance_of_visit(self, days_ago: int) -> float:
        if not self.left <= days_ago <= self.joined:
            return 0
        return self.keenness * (min(1, 0.12 + (days_ago / 70) ** 2) if self.customer.fading else 1)


def pick[T](random: Random, weights: dict[T, int]) -> T:
    return random.choices(list(weights), list(weights.values()))[0]


@cache
def operators() -> list[Operator]:
    random = Random(1)
    return [_operator(random, customer, number) for customer in CUSTOMERS for number in range(customer.size)]


def _operator(random: Random, customer: Customer, number: int) -> Operator:
    settings = {
        "shortcuts": pick(random, {"on": 7, "off": 2, "": 11}),
        "compact": pick(random, {"on": 5, "off": 3, "": 12}),
        "language": pick(random, {"en": 3, "": 2} | {customer.language: 12}),
        "layout": pick(random, {"list and preview": 6, "two columns": 3, "": 11}),
        "buttons": pick(random, {"new call,search": 6, "new call,search,reports": 3, "new booking": 1, "": 10}),
    }
    return Operator(
        customer,
        f"operator{number}" if number else "vendor-support",
        pick(random, _BROWSERS),
        pick(random, _SCREENS),
        is_manager=number % 4 == 1,
        keenness=random.uniform(0.15, 0.8),
        joined=random.randrange(HISTORY_DAYS) if random.random() < 0.35 else HISTORY_DAYS,
        left=random.randrange(HISTORY_DAYS // 2) if random.random() < 0.12 else 0,
        settings={name: value for name, value in settings.items() if value},
    )
