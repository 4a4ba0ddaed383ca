"""Sends the helpdesk's logging to a file for each customer."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TextIO

from footfall.demo.helpdesk import web


@contextmanager
def logging_to(folder: Path, logger: str, clock: Callable[[], float]) -> Iterator[None]:
    with ExitStack() as files:

        @cache
        def file_of(customer: str) -> TextIO:
            (folder / customer).mkdir(parents=True, exist_ok=True)
            return files.enter_context((folder / customer / "helpdesk.log").open("a", encoding="utf-8"))

        class ByCustomer(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                request, time = web.current.get(), datetime.fromtimestamp(clock(), UTC)
                header = f"{time:%F %T},{time.microsecond // 1000:03} {record.levelname} [{request.user.name}]"
                print(header, record.name, "-", self.format(record), file=file_of(request.tenant))

        log, handler = logging.getLogger(logger), ByCustomer()
        log.setLevel(logging.INFO)
        log.addHandler(handler)
        files.callback(log.removeHandler, handler)
        yield
