"""How long pages take in Chromium, from the click to the last panel and chart, while events keep arriving."""

import argparse
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.questions_store import CONFIG, YEAR, fill
from footfall_analyzer.questions import prepare
from footfall_analyzer.workspace import open_workspace
from tests.project import Project
from tests.serving import Server, serving

EVENTS = 100_000_000
REPEATS = 3
BATCH, BATCHES_A_SECOND = 200, 5

# The default period, as it would be on the last day of the simulated year.
_RECENT = f"since={YEAR}-12-04&until={YEAR + 1}-01-01"
PAGES = {
    "Overview, first visit": f"/?{_RECENT}",
    "Overview": f"/?{_RECENT}",
    "Overview, all time": "/?since=all",
    "A feature": f"/feature?name=search&{_RECENT}",
    "A customer": f"/customer?name=customer1&{_RECENT}",
    "Heat map": f"/heat-map?{_RECENT}",
    "Data health": "/health",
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


def measure(project: Project) -> None:
    with serving(project) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        print("| Page | Complete (s) |\n|---|---:|")
        with intake(server) as requests:
            started = time.perf_counter()
            for name, path in PAGES.items():
                times = [timed(page, server.url + path) for _ in range(1 if "first" in name else REPEATS)]
                print(f"| {name} | {statistics.median(times):.2f} |", flush=True)
            rate = len(requests) * BATCH / (time.perf_counter() - started)
        print(f"\nMeanwhile {rate:,.0f} events a second were stored, each request within {max(requests):.2f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    events = int(EVENTS * parser.parse_args().scale)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        with open_workspace(project.write("footfall.toml", CONFIG), project.home) as workspace:
            fill(workspace.store, events)
            prepare(workspace)
        print(f"{events:,} events\n")
        measure(project)


if __name__ == "__main__":
    main()
