"""Keeps up with live files."""

import time
from collections.abc import Callable, Iterator, Sequence

from footfall_agent.errors import UsageError
from footfall_analyzer.config import PRIVACY, Config, read_config
from footfall_analyzer.logs.ingest import ingest, selected_logs
from footfall_analyzer.logs.reports import FileReport
from footfall_analyzer.logs.selection import Selection
from footfall_analyzer.store import Store, StoreUnavailable

PAUSE_SECONDS = 1.0


def follow(
    store: Store, config: Config, selection: Selection, paths: Sequence[str], warn: Callable[[str], None]
) -> Iterator[list[FileReport]]:
    """The reports of one ordinary run after another. An edit of the configuration applies once it is valid."""
    warned = ""
    while True:
        time.sleep(PAUSE_SECONDS)
        warning = ""
        try:
            if (edited := read_config(config.path)) != config:
                selected_logs(edited, selection, paths)
                edited.get(PRIVACY)
                config = edited
        except UsageError as error:
            warning = f"{error}; going on with the configuration as it was"
        try:
            yield ingest(store, config, selection, paths)
        except StoreUnavailable as error:
            warning = f"{error}; trying again"
        if warning and warning != warned:
            warn(warning)
        warned = warning
