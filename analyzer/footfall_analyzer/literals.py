"""Values as SQL text, for what cannot have bound parameters: a view, or a query that is shown to be pasted."""

from datetime import UTC, datetime

from clickhouse_connect.driver.binding import format_query_value


def literal(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case int() | float():
            return f"({value})" if value < 0 else str(value)  # After a minus sign, another would start a comment.
        case datetime():
            return f"toDateTime64('{value.astimezone(UTC).replace(tzinfo=None)}', 6, 'UTC')"
    return str(format_query_value(list(value) if isinstance(value, tuple) else value))


def identifier(name: str) -> str:
    return f"`{literal(name)[1:-1]}`"
