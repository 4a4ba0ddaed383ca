"""The entry point of the `footfall` command."""

import sys

from footfall_agent.errors import FootfallError


def main() -> None:
    try:
        from footfall.commands import footfall

        footfall()
    except FootfallError as error:
        print(f"footfall: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"footfall: {place}{error.strerror or error}")
