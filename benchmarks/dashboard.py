"""How long pages take in Chromium, from the click to the last panel and chart, while events keep arriving."""

import argparse
import shutil
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from playwright.sync_api import Page, sync_playwright

from benchmarks.questions_store import EVENTS, YEAR, filled
from tests.project import Project
from tests.serving import Server, serving

REPEATS = 3
BATCH, BATCHES_A_SECOND = 200, 5

# The default period, as it would be on the last day of the simulated year.
_RECENT = f"since={YEAR}-12-04&until={YEAR + 1}-01-01"
PAGES = {
    "Overview, first visit": f"/?{_RECENT}",
    "Overview": f"/?{_RECENT}",
    "Overview, all time": "/?since=all",
    "Features": f"/features?{_RECENT}",
    "A feature": f"/feature?name=search&{_RECENT}",
    "Customers": f"/customers?{_RECENT}",
    "A customer": f"/customer?name=customer1&{_RECENT}",
    "Heat map": f"/heat-map?{_RECENT}",
    "Data health": "/health",
    "Questions": "/questions",
    "A question": f"/questions/breakdown?event=search&attribute=query&{_RECENT}",
    "Builder": f"/builder?{_RECENT}",
    "Saved runs": "/runs",
    "SQL": "/sql",
}


@contextmanager
def intake(server: Server) -> Iterator[list[float]]:
    """Sends events that fall in the period that the pages show, and gathers how long each request took."""
    stopping, seconds = threading.Event(), list[float]()

    def send() -> None:
        numbers = count()
        while not stopping.is_set():
            event = {"name": "page.view", "customer": "customer1", "time": f"{YEAR}-12-31T12:00:00Z"}
            batch = [event | {"user": f"user{next(numbers) % 500}"} for _ in range(BATCH)]
            started = time.perf_counter()
            assert server.http("/v1/events", batch).status < 300
            seconds.append(time.perf_counter() - started)
            stopping.wait(1 / BATCHES_A_SECOND - seconds[-1])

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield seconds
    finally:
        stopping.set()
        sender.join()


def timed(page: Page, url: str) -> float:
    page.goto(url)
    # The browser's own clock starts with the navigation.
    complete = page.wait_for_function(
        "() => !document.querySelector('[aria-busy=true]') && performance.now()", polling=25
    )
    assert not page.locator(".problem").all_inner_texts()
    return float(complete.json_value()) / 1000


def measure(events: int) -> dict[str, str]:
    with filled(events) as folder, serving(Project(folder)) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        cells = {}
        with intake(server) as requests:
            started = time.perf_counter()
            for name, path in PAGES.items():
                times = [timed(page, server.url + path) for _ in range(1 if "first" in name else REPEATS)]
                cells[name] = f"{statistics.median(times):.2f} s"
            rate = len(requests) * BATCH / (time.perf_counter() - started)
    return cells | {
        "Events stored meanwhile": f"{rate:,.0f} a second",
        "Their slowest request": f"{max(requests):.2f} s",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    events = int(EVENTS * parser.parse_args().scale)
    small, large = measure(events // 10), measure(events)
    print(f"| Page | {events // 10:,} events | {events:,} events |\n|---|--:|--:|")
    for name in small:
        print(f"| {name} | {small[name]} | {large[name]} |")


if __name__ == "__main__":
    main()
