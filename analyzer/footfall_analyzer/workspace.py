"""What every answer starts from: the configuration, and a store that is up to date with it and with the spool."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from footfall_analyzer.config import Config, read_config
from footfall_analyzer.store import Store, open_store


@dataclass(frozen=True, slots=True)
class Workspace:
    config: Config
    store: Store


@contextmanager
def open_workspace(config: Path | None = None, home: Path | None = None) -> Iterator[Workspace]:
    settings = read_config(config)
    with open_store(home) as store:
        yield Workspace(settings, store)
