"""What every answer starts from: the configuration, and a store that is up to date with it and with the spool."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from footfall_analyzer.config import Config, read_config
from footfall_analyzer.customers import define_customers
from footfall_analyzer.databases.views import define_settings
from footfall_analyzer.drain import drain
from footfall_analyzer.erasing import apply_retention
from footfall_analyzer.intervals import define_intervals
from footfall_analyzer.store import Store, open_store


@dataclass(frozen=True, slots=True)
class Workspace:
    config: Config
    store: Store

    def refreshed(self) -> Workspace:
        """For a process that runs on: the workspace after any edit to footfall.toml. It is cheap if there was none."""
        path = self.config.path
        config = read_config(path) if path.exists() else Config(path)
        return self if config == self.config else workspace_on(self.store, config)


def workspace_on(store: Store, config: Config) -> Workspace:
    """The store's views follow footfall.toml. Without that file they stay as they are, for analysts on a server."""
    if config.exists:
        define_customers(store, config)
    if config.exists or store.query("EXISTS VIEW intervals").rows != [(1,)]:
        define_settings(store)
        define_intervals(store, config)
    return Workspace(config, store)


@contextmanager
def open_workspace(config: Path | None = None, home: Path | None = None) -> Iterator[Workspace]:
    settings = read_config(config)
    with open_store(home) as store:
        workspace = workspace_on(store, settings)
        drain(store)
        apply_retention(store, settings)
        yield workspace
