"""Verifies the `[[log]]` tables against their sample lines, in the engine that will run them."""

import time
from collections.abc import Iterator
from contextlib import closing

from footfall_analyzer.config import Config, listed
from footfall_analyzer.logs.columns import to_numbers
from footfall_analyzer.logs.config import Log, read_logs
from footfall_analyzer.logs.parsing import Parser
from footfall_analyzer.logs.pieces import Piece, Source
from footfall_analyzer.store.embedded import in_process
from footfall_analyzer.store.engine import Engine


def check_logs(config: Config) -> list[str]:
    """Problems, as sentences. A table that is not valid raises UsageError, as it does for every command."""
    logs = [log for log in read_logs(config).values() if log.sample or any(rule.sample for rule in log.event)]
    if not logs:
        return []
    with closing(in_process()) as engine:
        return [problem for log in logs for problem in _problems(engine, log)]


def _problems(engine: Engine, log: Log) -> Iterator[str]:
    tables = [(0, f"log {log.name!r}", log.sample)]
    tables += [(key, f"log {log.name!r}, event {rule.name!r}", rule.sample) for key, rule in enumerate(log.event, 1)]
    samples = [(key, place, sample) for key, place, texts in tables for sample in listed(texts)]
    seen = [(1, int(time.time() // 86_400))]
    with Parser(engine, log) as parser:
        lines = parser.new_batch()
        for index, (_, _, sample) in enumerate(samples):
            lines.add(Piece(Source(index, "", "", seen), 1, sample.replace("\r\n", "\n").encode() + b"\n"))
        events, outcomes = parser.parse(lines)
    found = set(zip(to_numbers(events["stream"]).tolist(), to_numbers(events["rule"]).tolist(), strict=True))
    for index, (key, place, sample) in enumerate(samples):
        tally = outcomes[index].tally
        if tally.losses or not tally.records:
            reason = next(iter(tally.losses), "empty")
            yield f"{place}: the sample {sample!r} is rejected: {reason}"
        elif not tally.span:
            yield f"{place}: the timestamp of the sample {sample!r} is not in the format {log.stamps.formats[0]!r}"
        elif key and (index, key) not in found:
            yield f"{place}: the sample {sample!r} is a record, but the rule does not match it"
