"""The little that has to be known about a question's SQL: its words and its placeholders."""

import re
from collections.abc import Mapping

_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))
    | '(?P<string>(?:[^'\\]|\\.)*+)'?
    | (?P<quote>["`])(?P<quoted>(?:(?!(?P=quote))[^\\]|\\.)*+)(?P=quote)?
    | \{\s*(?P<placeholder>[A-Za-z_]\w*)\s*(?::(?P<type>[^{}]+))?}
    | (?P<word>[^\W\d]\w*)
    | \S""",
    re.VERBOSE | re.DOTALL,
)


def words(sql: str) -> set[str]:
    """The names in the SQL, outside its comments and strings."""
    return _found(sql, "word") | _found(sql, "quoted")


def strings(sql: str) -> set[str]:
    return _found(sql, "string")


def placeholders(sql: str) -> set[str]:
    return _found(sql, "placeholder")


def tables(sql: str) -> set[str]:
    """The names that stand where a table can: after FROM, JOIN or IN, or after a comma in a FROM clause."""
    tokens = [token["quoted"] or token[0] for token in _TOKEN.finditer(sql) if not token["comment"]]
    found = set()
    in_from = [False]  # For each open bracket, whether a comma there separates tables.
    for before, token in zip(["", *tokens], tokens, strict=False):
        if before.upper() in {"FROM", "JOIN", "IN"} or (before == "," and in_from[-1]):
            found.add(token)
        match token.upper():
            case "(" | "[":
                in_from.append(False)
            case ")" | "]" if len(in_from) > 1:
                in_from.pop()
            case "FROM" | "SELECT" | "WHERE" | "GROUP" | "ORDER" | "ARRAY" as keyword:
                in_from[-1] = keyword == "FROM"
    return found


def without_ending(sql: str) -> str:
    """The query without the semicolon and comments after it, so that it can stand inside another."""
    ends = [token.end() for token in _TOKEN.finditer(sql) if not token["comment"] and token[0] != ";"]
    return sql[: max(ends, default=0)]


def is_one_query(sql: str) -> bool:
    tokens = [token[0].upper() for token in _TOKEN.finditer(sql) if not token["comment"]]
    return tokens[0] in {"SELECT", "WITH", "FROM", "("} and ";" not in tokens


def filled(sql: str, literals: Mapping[str, str]) -> str:
    """Placeholders become literals, not bound parameters, so that the SQL that is shown is the SQL that ran."""

    def fill(token: re.Match[str]) -> str:
        if not token["placeholder"]:
            return token[0]
        value = literals[token["placeholder"]]
        return f"CAST({value} AS {token['type']})" if token["type"] else value

    return _TOKEN.sub(fill, sql)


def nested(sql: str) -> str:
    """A query in brackets. Its lines are not indented, since one of them may be inside a string."""
    return f"(\n{sql.strip()}\n)"


def _found(sql: str, group: str) -> set[str]:
    return {token[group] for token in _TOKEN.finditer(sql) if token[group]}
