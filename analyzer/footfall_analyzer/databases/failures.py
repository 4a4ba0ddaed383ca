"""What goes wrong with one database, in words that hold no password and none of its data."""

import re

from sqlalchemy import URL

from footfall_agent.errors import FootfallError

MAX_LENGTH = 500
_QUOTED = re.compile(r"""(?<!\w)(['"]).*?(?:\1(?!\w)|$)""")


class PullError(FootfallError):
    """One database or one query failed. The others go on."""


def explained(error: Exception, url: URL, sql: str | None = None) -> PullError:
    """Servers quote the values that they stumble on, so a quotation stays only if it comes from the query."""
    cause = getattr(error, "orig", None) or error
    details = cause.args[0] if cause.args and isinstance(cause.args[0], tuple) else cause.args
    texts = [each.decode(errors="replace") if isinstance(each, bytes) else each for each in details]
    message = next((text for text in texts if isinstance(text, str) and text.strip()), type(cause).__name__)
    for password in filter(None, [url.password, *url.normalized_query.get("password", ())]):
        message = message.replace(password, "***")
    if sql is None:
        return PullError(" ".join(message.split())[:MAX_LENGTH])
    known = _words(f"{sql} {url.database} {url.username} {url.host} select where field list clause")
    line = message.strip().splitlines()[0][:MAX_LENGTH]
    return PullError(_QUOTED.sub(lambda quoted: quoted[0] if _words(quoted[0]) <= known else "(a value)", line))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
