"""The knowledge base."""

import logging

log = logging.getLogger("helpdesk.search")


class Index:
    def __init__(self, titles: list[str]) -> None:
        self.titles = titles

    def find(self, query: str) -> list[str]:
        hits = [title for title in self.titles if query in title.lower()]
        log.info("found %d for %s", len(hits), query)
        return hits

    def read(self, title: str) -> str:
        log.info("read an article")
        return f"All about: {title}"


knowledge = Index(
    ["Printer is offline", "Printer toner", "Reset a password", "VPN from home", "Order a laptop", "Guest wifi"]
)
