"""The entry point of the `footfall` command."""

import io
import sys

from footfall_agent.errors import FootfallError


def main() -> None:
    try:
        match sys.argv[1:]:  # A service's start should not wait for click to load.
            case ["run", "--", *command] if command:
                from footfall.launch import launch

                launch(command)
            case ["run", "--pointcuts", pointcuts, "--", *command] if command:
                from footfall.launch import launch

                launch(command, pointcuts)
            case ["ask" | "sql" | "report" | "pull", *_]:
                import signal

                # Python's handler would wait for the queries under way. The store survives being killed.
                if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                    signal.signal(signal.SIGINT, signal.SIG_DFL)

        from footfall.commands import footfall

        if isinstance(sys.stdout, io.TextIOWrapper):  # Names come in any script, and a terminal may know only one.
            sys.stdout.reconfigure(errors="backslashreplace")
        footfall()
    except FootfallError as error:
        print(f"footfall: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:  # Before click is there to catch it.
        sys.exit(130)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"footfall: {place}{error.strerror or error}")
