"""Today's use of the helpdesk. This is the program that runs under the agent: `python -m footfall.demo.traffic`."""

import argparse
import logging
import time
from pathlib import Path
from random import Random

from footfall.demo.logfiles import logging_to
from footfall.demo.population import operators
from footfall.demo.visits import Visit


def one_day(random: Random, speed: float) -> None:
    for operator in operators():
        if random.random() < operator.chance_of_visit(0):
            Visit(operator, 0, random, lambda seconds: time.sleep(seconds / speed)).make()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forever", action="store_true", help="go on, at a pace that can be watched")
    logging.lastResort = logging.NullHandler()
    if parser.parse_args().forever:
        while True:
            one_day(Random(), speed=200)
    with logging_to(Path("logs"), "helpdesk.search", time.time):
        one_day(Random(5), speed=200_000)


if __name__ == "__main__":
    main()
