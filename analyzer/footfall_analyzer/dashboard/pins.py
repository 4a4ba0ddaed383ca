"""The questions that are pinned to the overview. They are kept in the store, so every collector shows the same."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self
from urllib.parse import urlencode

from footfall_agent.errors import UsageError
from footfall_analyzer.dashboard.addresses import PARAMETER, Address
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store

MAX_PINS = 24


@dataclass(frozen=True, slots=True)
class Pin:
    question: str
    view: str

    @classmethod
    def of(cls, question: str, page: Address) -> Self:
        kept = {"by", "measure", "chart", "turn"}
        pairs = (pair for pair in page.query if pair[1] and (pair[0] in kept or pair[0].startswith(PARAMETER)))
        return cls(question, urlencode(sorted(pairs)))

    def on(self, page: Address) -> Address:
        """The page's address, with the pin's choices in it."""
        return page.changed(**dict(Address.parse("", self.view).query))


def read_pins(store: Store) -> list[Pin]:
    return [Pin(*row) for row in store.query(sql_beside(__file__, "pins")).rows]


def set_pin(store: Store, pin: Pin, pinned: bool) -> None:
    if pinned and len({*read_pins(store), pin}) > MAX_PINS:
        raise UsageError(f"the overview holds at most {MAX_PINS} pinned questions: unpin one first")
    store.insert("pins", ["question", "view", "pinned", "time"], [(pin.question, pin.view, pinned, datetime.now(UTC))])
