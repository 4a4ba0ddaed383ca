"""Reports, and ways to take them elsewhere."""

import logging

log = logging.getLogger("helpdesk.reports")

ROWS = {"backlog": 40, "response times": 900, "workload": 120, "audit trail": 80_000}


def run(report: str) -> range:
    log.info("ran report %s", report)
    return range(ROWS[report])


def export(rows: range, format: str) -> str:
    if format == "pdf" and len(rows) > 500:
        raise OverflowError("too many pages")
    log.info("exported as %s", format)
    return f"{len(rows)} rows as {format}"


def schedule(report: str) -> None:
    log.info("scheduled report %s", report)
