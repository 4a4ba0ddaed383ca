"""Runs SQL that a user wrote: one query, which only reads the store, within limits of time and memory."""

import json
import re

from footfall_agent.errors import UsageError
from footfall_analyzer.store import Parameters, Result, Role, Store, StoreError, StoreUnavailable

_SELECTS = re.compile(r"\(*(SELECT|WITH|FROM)\b")
_READS = re.compile(rf"{_SELECTS.pattern}|(SHOW|DESCRIBE|EXPLAIN|EXISTS)\b")
_FORMAT = re.compile(r"\bFORMAT \w+( SETTINGS .*)?$")
# The embedded engine refuses these itself, but a server lets its owner read files even in read-only mode.
_FILES = re.compile(r"\b(file|fileCluster|filesystem|executable|catboostEvaluate)\W?\(|\bINTO OUTFILE\b", re.IGNORECASE)
# The text is no parameter, because a server limits those, and a question lists every customer in a group.
_PARSE = "SELECT formatQuerySingleLine(unhex('%s')) AS query, normalizeQueryKeepNames(query)"


def read(store: Store, sql: str, parameters: Parameters | None = None) -> Result:
    sql = _one_query(store, sql)
    result = store.query(sql, parameters, Role.ANALYST)
    if result.columns:
        return result
    # The engine's native format says nothing about the columns of an empty result. A SELECT need not run again.
    if _SELECTS.match(sql):
        return Result(tuple(name for name, *_ in store.query(f"DESCRIBE ({sql})", parameters, Role.ANALYST).rows), [])
    empty = json.loads(store.export(sql, "JSONCompact", parameters, Role.ANALYST))
    return Result(tuple(column["name"] for column in empty["meta"]), [])


def read_parquet(store: Store, sql: str, parameters: Parameters | None = None) -> bytes:
    return store.export(_one_query(store, sql), "Parquet", parameters, Role.EXPORTER)


def _one_query(store: Store, sql: str) -> str:
    """The query as the engine spells it. Read-only mode alone would allow USE, SYSTEM and lists of statements."""
    try:
        parsed = store.query(_PARSE % sql.encode(errors="surrogateescape").hex(), None, Role.ANALYST)
    except StoreUnavailable:
        raise
    except StoreError as error:
        raise UsageError(str(error).partition(" Expected one of")[0]) from None
    query, without_literals = map(str, parsed.rows[0])
    if not _READS.match(query):
        raise UsageError(f"SQL can only read the store, and {query.split()[0]} is not a query")
    if _FILES.search(without_literals):
        raise UsageError("SQL can only read the store, and has no access to files")
    if _FORMAT.search(without_literals):
        raise UsageError("leave FORMAT out of the query, and use --format")
    return query
