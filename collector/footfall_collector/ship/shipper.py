"""Empties the spool into the first destination that works, and removes only what was acknowledged."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import structlog

from footfall_agent.spool.chunks import Chunk
from footfall_agent.spool.reader import Pending, Spool, in_batches
from footfall_analyzer.source.unimported import Unimported
from footfall_collector.retries import Backoff, DeliveryError, OtherKey, Refused, Rejected, Unreachable
from footfall_collector.ship.destinations import Destination

INTERVAL = 1.0
REST = 60.0  # Until an idle process's next sign of life, or the next try with a chunk that was rejected.
GROUP_CHUNKS = 64
GROUP_BYTES = 16 << 20

log = structlog.get_logger()


class Sources:
    """Adds the features of modules that were never imported. That reads the source, so a live part gets them rarely."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._renew()

    def _renew(self) -> None:
        self._unimported, self._since = Unimported(self._home), time.monotonic()
        self._seen: set[Path] = set()

    def described(self, item: Pending) -> Chunk:
        if time.monotonic() > self._since + REST:
            self._renew()
        is_due = item.finished or item.path not in self._seen
        self._seen.add(item.path)
        return self._unimported.added_to(item.chunk) if is_due else item.chunk


class Shipper:
    def __init__(
        self, home: Path, destinations: Sequence[Destination], stop: threading.Event, *, without_users: bool = False
    ) -> None:
        self.spans = 0
        self.spool = Spool(home)
        self._sources = Sources(home)
        self._destinations = list(destinations)
        self._stop = stop
        self._without_users = without_users
        self._chunks = 0
        self._backoff = Backoff()
        self._started = 0.0
        self._tried: dict[Path, float] = {}
        self._kept: dict[Path, DeliveryError] = {}

    def once(self, patience: float) -> None:
        """Ship what is there now. Gives up after `patience` seconds of failures in a row."""
        while not self._stop.is_set():
            try:
                self._ship()
            except Unreachable as error:
                seconds = self._backoff.failed(error)
                if self._backoff.would_outlast(patience, seconds):
                    raise Unreachable(f"{error}; what was not acknowledged stays in the spool") from None
                self._stop.wait(seconds)
            else:
                self._raise_for_kept()
                return
        raise DeliveryError("stopped; what was not acknowledged stays in the spool")

    def follow(self) -> None:
        """Ship until stopped. Only a set-up that has never worked ends it, so that whoever starts it finds out."""
        while True:
            is_last, seconds = self._stop.is_set(), INTERVAL
            try:
                self._ship(to_the_end=is_last)
            except DeliveryError as error:
                if isinstance(error, Refused) and not self._chunks:
                    raise
                seconds = self._backoff.failed(error)
                log.warning("nothing was shipped; the spool is kept", reason=str(error), retry_in=round(seconds, 1))
            else:
                if not self._chunks and not is_last:
                    self._raise_for_kept()
                for reason, parts in self._newly_kept().items():
                    log.error("kept in the spool", reason=reason, parts=parts)
            if is_last:
                return
            self._stop.wait(seconds)

    def close(self) -> None:
        for destination in self._destinations:
            destination.close()

    def _raise_for_kept(self) -> None:
        for error in self._kept.values():
            raise type(error)(f"the spool keeps what was not taken. {error}")

    def _newly_kept(self) -> Counter[str]:
        return Counter(str(error) for path, error in self._kept.items() if self._tried[path] >= self._started)

    def _ship(self, *, to_the_end: bool = False) -> None:
        self._started = time.monotonic()
        self._tried = {path: moment for path, moment in self._tried.items() if moment > self._started - REST}
        self._kept = {path: error for path, error in self._kept.items() if path in self._tried}
        with self.spool.draining() as pending:
            due = map(self._prepared, filter(self._is_due, pending))
            for group in in_batches(due, GROUP_CHUNKS, GROUP_BYTES):
                self._deliver(group)
                if self._stop.is_set() and not to_the_end:
                    return

    def _is_due(self, item: Pending) -> bool:
        has_news = bool(item.finished or item.chunk.records or item.chunk.losses)
        return item.path not in self._tried or (has_news and item.path not in self._kept)

    def _prepared(self, item: Pending) -> Pending:
        chunk = self._sources.described(item)
        return replace(item, chunk=chunk.without_users() if self._without_users else chunk)

    def _deliver(self, group: list[Pending]) -> None:
        """Offer each destination what those before it did not take. One that takes any is asked first from now on."""
        errors: dict[Path, list[DeliveryError]] = {item.path: [] for item in group}
        for destination in tuple(self._destinations):
            waiting = [item for item in group if item.path in errors]
            for item, error in _offer(destination, waiting) if waiting else ():
                if error:
                    errors[item.path].append(error)
                    continue
                if passed_over := errors.pop(item.path):
                    self._prefer(destination, passed_over[0])
                item.acknowledge()
                if not self._chunks:
                    with suppress(OSError):  # On a full disk, shipping is what makes room.
                        self.spool.lasting_claim.touch()
                self._tried[item.path] = time.monotonic()
                self.spans += item.chunk.span_count
                self._chunks += 1
                self._backoff.succeeded()
        for path, found in errors.items():
            if passing := [error.retry_after for error in found if isinstance(error, Unreachable)]:
                raise Unreachable("; ".join(map(str, found)), min(passing))
            if not (rejections := [error for error in found if isinstance(error, Rejected)]):
                raise Refused("; ".join(map(str, found)))
            self._tried[path], self._kept[path] = time.monotonic(), rejections[0]

    def _prefer(self, destination: Destination, reason: DeliveryError) -> None:
        if self._destinations[0] is not destination:
            log.warning("failed over", to=str(destination.endpoint), reason=str(reason))
            self._destinations.sort(key=lambda other: other is not destination)


def _offer(destination: Destination, group: list[Pending]) -> Iterator[tuple[Pending, DeliveryError | None]]:
    """Each chunk and why it was not taken, if it was not. After a failure that is not the chunk's, none is begun."""
    fingerprint, outage = None, None
    try:
        fingerprint = destination.fingerprint()
    except DeliveryError as error:
        outage = _bare(error)

    def send(item: Pending) -> DeliveryError | None:
        nonlocal outage
        if outage:
            return outage
        if fingerprint and (ours := item.chunk.process.fingerprint) not in ("", fingerprint):
            return OtherKey(
                f"{destination.endpoint} has the key with fingerprint {fingerprint}, and these spans were made with"
                f" {ours}, so each person would count twice. Give every machine the same FOOTFALL_KEY."
                " To send these spans anyway, without their users, add --without-users"
            )
        try:
            destination.send(item.chunk)
        except DeliveryError as error:
            outage = outage if isinstance(error, Rejected) else error
            return _bare(error)
        return None

    with ThreadPoolExecutor(destination.at_once) as threads:
        yield from zip(group, threads.map(send, group), strict=True)


def _bare(error: DeliveryError) -> DeliveryError:
    """Its frames would keep whole chunks alive, in a cycle that a process with so few objects seldom collects."""
    error.__context__ = error.__cause__ = None
    return error.with_traceback(None)
