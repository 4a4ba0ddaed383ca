import sys
from pathlib import Path

import click

from footfall.options import config_option, format_option


@click.command()
@click.argument("query")
@format_option
@config_option
def sql(query: str, format: str, config: Path | None) -> None:
    """Run one read-only ClickHouse query. A QUERY of - is read from standard input.

    \b
    footfall sql "SELECT name, count() FROM events GROUP BY name"
    footfall sql "SELECT * FROM events" --format parquet > events.parquet
    """
    from footfall.terminal import write_bytes, write_result
    from footfall_analyzer.store.readonly import read, read_parquet
    from footfall_analyzer.workspace import open_workspace

    if query == "-":
        query = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    with open_workspace(config) as workspace:
        result = (read_parquet if format == "parquet" else read)(workspace.store, query)
    if isinstance(result, bytes):
        write_bytes(result, format)
    else:
        write_result(result, format)
