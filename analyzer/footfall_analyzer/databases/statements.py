"""Refuses SQL that is not one query, before a server sees it."""

import logging
from functools import lru_cache

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import SqlglotError

from footfall_analyzer.databases.dialects import Dialect
from footfall_analyzer.databases.failures import PullError

_STARTS = {TokenType.SELECT, TokenType.WITH, TokenType.L_PAREN, TokenType.VALUES}
# SQL Server needs no semicolon between statements, and the parser would take one of a single word for an alias.
_STATEMENT_WORDS = {
    "CHECKPOINT",
    "COMMIT",
    "EXEC",
    "EXECUTE",
    "RECONFIGURE",
    "REVERT",
    "ROLLBACK",
    "SETUSER",
    "SHUTDOWN",
}
_ONLY_READS = "a pull only reads, so the SQL must be one SELECT"

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # It warns of the statements that are refused here.


@lru_cache(maxsize=4096)
def one_select(sql: str, dialect: Dialect) -> str:
    """The query without its closing semicolon.

    Where the server enforces reading, only the words are checked, so that no valid query is refused as unknown syntax.
    """
    try:
        tokens = sqlglot.tokenize(sql, dialect.grammar)
    except SqlglotError:
        raise PullError("the SQL has a quotation or a comment that does not end") from None
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        sql = sql[: tokens.pop().start]
    kinds = [token.token_type for token in tokens]
    if not kinds or kinds[0] not in _STARTS or {TokenType.SEMICOLON, TokenType.INTO}.intersection(kinds):
        raise PullError(_ONLY_READS)
    if not dialect.enforces_read_only:
        names = parsed(sql, dialect).find_all(exp.Identifier)
        if any(not name.quoted and name.name.upper() in _STATEMENT_WORDS for name in names):
            raise PullError(_ONLY_READS)
    return sql


def parsed(sql: str, dialect: Dialect) -> exp.Query:
    try:
        tree = sqlglot.parse_one(sql, read=dialect.grammar)
    except (SqlglotError, RecursionError) as error:
        raise PullError(f"the SQL is not understood: {str(error).splitlines()[0]}") from None
    if not isinstance(tree, exp.Query) or tree.find(exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Command):
        raise PullError(_ONLY_READS)
    return tree
