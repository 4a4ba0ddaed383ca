"""Cards: the records that operators work on. `via` is the control that was used: menu, toolbar or shortcut."""

import logging
from dataclasses import dataclass

log = logging.getLogger("helpdesk.cards")


@dataclass
class Card:
    kind: str
    revision: int = 0

    def save(self, via: str) -> None:
        self.revision += 1
        log.info("saved %s via %s", self.kind, via)

    def merge(self, other: Card) -> None:
        self.revision += other.revision
        log.info("merged two cards")


class Booking(Card):
    def save(self, via: str) -> None:
        if self.revision > 1:
            raise PermissionError("a confirmed booking cannot be changed")
        super().save(via)


KINDS = {"call": Card, "incident": Card, "change": Card, "booking": Booking}


def create(kind: str, via: str) -> Card:
    log.info("created %s via %s", kind, via)
    return KINDS[kind](kind)
