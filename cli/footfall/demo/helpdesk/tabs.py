"""The tabs in which cards are shown."""

import logging
from dataclasses import dataclass

log = logging.getLogger("helpdesk.tabs")


@dataclass
class Tab:
    number: int
    kind: str
    editing: bool = False

    def open(self) -> None:
        log.info("opened tab %d on %s", self.number, self.kind)

    def edit(self) -> None:
        self.editing = True
        log.info("editing tab %d", self.number)

    def close(self) -> None:
        log.info("closed tab %d", self.number)
