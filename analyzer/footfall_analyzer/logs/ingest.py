"""Brings the store up to date with the log files."""

import fcntl
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.config import PRIVACY, Config
from footfall_analyzer.logs.config import Log, log_named, read_logs
from footfall_analyzer.logs.content import Unreadable
from footfall_analyzer.logs.files import File, Hasher, Moved, Pipe
from footfall_analyzer.logs.identity import Identifier
from footfall_analyzer.logs.lanes import Lanes
from footfall_analyzer.logs.listing import default_customer, files_under, find_files
from footfall_analyzer.logs.reading import Digests, Reading
from footfall_analyzer.logs.reports import FileReport
from footfall_analyzer.logs.revising import revise
from footfall_analyzer.logs.selection import EVERYTHING, Selection
from footfall_analyzer.logs.streams import Stream, load_streams, save_streams
from footfall_analyzer.store import Store

STDIN = "-"
MAX_PASSES = 5


@dataclass(frozen=True, slots=True)
class Progress:
    """Told of the bytes that are to be read, and of those that were. `advance` is called from several threads."""

    expect: Callable[[int], None] = lambda _: None
    advance: Callable[[int], None] = lambda _: None


def ingest(
    store: Store,
    config: Config,
    selection: Selection = EVERYTHING,
    paths: Sequence[str] = (),
    progress: Progress | None = None,
) -> list[FileReport]:
    """Read what is new in the configured files, or in `paths`, which belong to the one selected log and customer."""
    reports: list[FileReport] = []
    for log in selected_logs(config, selection, paths):
        reports += _Run(store, config, log, selection, paths, progress or Progress()).until_steady()
    return reports


def selected_logs(config: Config, selection: Selection, paths: Sequence[str] = ()) -> list[Log]:
    logs = [log_named(config, name) for name in selection.logs or read_logs(config)]
    if not logs:
        missing = "has no [[log]] table" if config.exists else "does not exist"
        raise UsageError(f"{config.path} {missing}; `footfall discover FILE...` proposes a [[log]] table")
    names = sorted({rule.name for log in logs for rule in log.event})
    for name in set(selection.events).difference(names):
        raise UsageError(f"no log has an event {name!r}{suggestion(name, names)}")
    logs = [log for log in logs if not selection.events or any(rule.name in selection.events for rule in log.event)]
    if paths and len(logs) > 1:
        raise UsageError(f"say which log this is with --log: {', '.join(log.name for log in logs)}")
    if paths and len(selection.customers) > 1:
        raise UsageError("files that are named belong to one customer: give --customer once")
    return logs


@dataclass(slots=True)
class _Run:
    """The work on one log."""

    store: Store
    config: Config
    log: Log
    selection: Selection
    paths: Sequence[str]
    progress: Progress
    reports: dict[str, FileReport] = field(default_factory=dict)
    pipes: dict[str, Pipe] = field(default_factory=dict)

    def until_steady(self) -> list[FileReport]:
        for _ in range(MAX_PASSES):
            files = self._files()
            with _alone(self.store):
                try:
                    self._pass(files)
                    break
                except Moved:
                    continue
        else:
            self._fail(self.log.name, "its files kept being replaced while they were read; run ingest again")
        return sorted(self.reports.values(), key=lambda report: report.path)

    def _pass(self, files: list[File]) -> None:
        by_record = "customer" in self.log.all_groups and not self.paths
        selection = replace(self.selection, logs=(), customers=self.selection.customers if by_record else ())
        safe = self.config.get(PRIVACY).safe
        digests = Digests.of(self.log, selection, sorted(safe), Hasher(self.store.key).fingerprint)
        identifier = self._identify(files, load_streams(self.store))
        readings = []
        for claim in identifier.claims.values():
            file, stream = claim.file, claim.stream
            if (
                file.has_path
                and (stream.signature, stream.path, stream.customer) == (file.signature, file.name, file.customer)
                and digests.cover(stream)
            ):
                self.reports.setdefault(
                    file.name, FileReport(file.name, self.log.name, file.customer, problem=stream.problem)
                )
                continue
            with self._reporting(file.name):
                if not file.begun.length:
                    file.inspect()
                readings.append(Reading(claim, digests, self._config_path))
        for file, id in identifier.copies.items():
            original = identifier.claims[id].file.name if id in identifier.claims else "a file read earlier"
            self.reports[file.name] = FileReport(file.name, self.log.name, file.customer, copy_of=original)
        if readings:
            self.progress.expect(sum(reading.file.size for reading in readings))
            save_streams(self.store, [reading.stream for reading in readings])
            revise(self.store, readings, selection)
            Lanes(self.store, self.log, selection, safe, self.progress.advance).read(readings)
            self.reports |= {reading.file.name: reading.report for reading in readings if reading.is_done}
            if not all(reading.is_done for reading in readings):
                raise Moved

    def _identify(self, files: list[File], streams: list[Stream]) -> Identifier:
        current = read_logs(self.config)
        own = [stream for stream in streams if stream.log == self.log.name]
        retired = [stream for stream in streams if stream.log not in current and stream.config == self._config_path]
        identifier = Identifier(self.log.name, own, retired, {stream.id for stream in streams})
        strays = []
        for file in [file for file in files if not identifier.claim_unchanged(file)]:
            with self._reporting(file.name):
                file.inspect()
                if not file.begun.length:
                    self.reports[file.name] = FileReport(file.name, self.log.name, file.customer)
                elif not identifier.claim_continued(file):
                    strays.append(file)
        for file in strays:
            with self._reporting(file.name):
                identifier.place(file)
        return identifier

    def _files(self) -> list[File]:
        hasher = Hasher(self.store.key)
        files: list[File] = []
        for path, customer in sorted(self._listed().items()):
            name = self._name(path)
            with self._reporting(name):
                if not self.paths or os.path.isfile(path):
                    files.append(File(path, name, customer, self.log, hasher))
                    continue
                if path not in self.pipes:
                    source = open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN)  # noqa: SIM115
                    self.pipes[path] = Pipe(source, name, customer, self.log, hasher)
                files.append(self.pipes[path])
        return files

    def _listed(self) -> dict[str, str]:
        def on_error(error: OSError) -> None:
            self._fail(self._name(error.filename), error.strerror or str(error))

        customers = self.selection.customers
        found = find_files(self.log, self.config.folder, (lambda _: None) if self.paths else on_error)
        if not self.paths:
            everyone = not customers or "customer" in self.log.all_groups
            return {path: customer for path, customer in found.items() if everyone or customer in customers}
        given = [path if path == STDIN else os.path.abspath(path) for path in self.paths]
        named = [file for path in given for file in (files_under(path, on_error) if os.path.isdir(path) else [path])]
        if customers:
            return dict.fromkeys(named, customers[0])
        if (
            "{customer}" in str(self.log.paths)
            and not default_customer(self.log)
            and "customer" not in self.log.all_groups
        ):
            for path in set(named).difference(found):
                raise UsageError(f"say whose log {self._name(path)} is with --customer")
        return {path: found.get(path, default_customer(self.log)) for path in named}

    def _name(self, path: str) -> str:
        name = "(stdin)" if path == STDIN else path.removeprefix(os.path.join(os.path.normpath(self.config.folder), ""))
        return os.fsencode(name).decode(errors="backslashreplace")

    @property
    def _config_path(self) -> str:
        return os.path.abspath(self.config.path)

    @contextmanager
    def _reporting(self, name: str) -> Iterator[None]:
        """A file that cannot be read costs only itself."""
        try:
            yield
        except Unreadable as error:
            self._fail(name, str(error))
        except OSError as error:
            if self.paths or not isinstance(error, FileNotFoundError):  # Rotation may remove a file that was listed.
                self._fail(name, error.strerror or str(error))

    def _fail(self, name: str, problem: str) -> None:
        self.reports[name] = FileReport(name, self.log.name, problem=problem)


@contextmanager
def _alone(store: Store) -> Iterator[None]:
    """Runs take turns, and the second finds the work done."""
    with open(store.home / "ingest.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
