"""The entry point of the slim build, which has every module of the full one and few of its libraries."""

import sys

from footfall import main as full


def main() -> None:
    try:
        full.main()
    except ModuleNotFoundError as error:
        print(
            f"footfall: this is the slim build, for `run` and `ship`, and it has no {error.name}."
            " Run this command where the full footfall is installed.",
            file=sys.stderr,
        )
        sys.exit(2)
