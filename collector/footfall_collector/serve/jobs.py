"""Work that the server repeats while it runs."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import structlog

from footfall_agent.errors import FootfallError
from footfall_collector.serve.metrics import Metrics

_GRACE_SECONDS = 5

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Job:
    name: str
    pause: float
    """The seconds between the end of one run and the start of the next."""
    run: Callable[[], object]


@contextmanager
def running(jobs: Sequence[Job], metrics: Metrics) -> Iterator[None]:
    """Each job has a thread of its own, so one that fails or hangs holds up nothing else."""
    stopping = threading.Event()
    threads = [
        threading.Thread(target=_repeat, args=(job, stopping, metrics), name=job.name, daemon=True) for job in jobs
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))


def _repeat(job: Job, stopping: threading.Event, metrics: Metrics) -> None:
    reported = None
    while not stopping.is_set():
        try:
            job.run()
        except Exception as error:
            metrics.job_failures.labels(job.name).inc()
            if str(error) != reported:
                reported = str(error)
                log.error("a job failed", job=job.name, error=reported, exc_info=not isinstance(error, FootfallError))
        else:
            metrics.job_success.labels(job.name).set_to_current_time()
            if reported is not None:
                reported = None
                log.info("a job works again", job=job.name)
        stopping.wait(job.pause)
