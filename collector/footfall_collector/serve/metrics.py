"""What the server tells Prometheus. No label holds text from a request."""

from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.responses import Response


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("footfall_requests", "Requests answered.", ["route", "status"], registry=registry)
        self.stored = Counter(
            "footfall_events_stored", "Events written, repeats included.", ["source"], registry=registry
        )
        self.rejected = Counter(
            "footfall_rejected", "Requests and spans that could not be read.", ["source", "reason"], registry=registry
        )
        self.writes = Histogram("footfall_write_seconds", "The time of each write.", ["source"], registry=registry)
        self.held = Gauge("footfall_held_bytes", "Memory held for requests that wait.", registry=registry)
        self.job_failures = Counter("footfall_job_failures", "Failed runs of each job.", ["job"], registry=registry)
        self.job_success = Gauge(
            "footfall_job_success_timestamp_seconds", "When each job last succeeded.", ["job"], registry=registry
        )

    async def page(self, *_: object) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
