"""The capture named `browser_from`, which takes a request's headers and keeps two things from them."""

from footfall_agent.attributes import MAX_CACHED, Attribute, pattern
from footfall_agent.masks import EMAIL
from footfall_agent.spool.layout import FIELD, USER_AGENT, encoded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BROWSER_FROM = "browser_from"

# The first language of an Accept-Language header.
LANGUAGE = r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8}){0,3}(?= *(?:[,;]|$))"

_MAX_HEADER = 512


class Browser(Attribute):
    def encode(self, value: Any) -> bytes:
        """The value is a WSGI environment, or the list of headers in an ASGI scope."""
        if isinstance(value, dict):
            agent, languages = value.get("HTTP_USER_AGENT", ""), value.get("HTTP_ACCEPT_LANGUAGE", "")
        elif type(value) in (list, tuple):
            headers = dict(value)
            agent, languages = (headers.get(n, b"").decode("latin-1") for n in (b"user-agent", b"accept-language"))
        else:
            raise TypeError
        agent, languages = agent[:_MAX_HEADER], languages[:_MAX_HEADER]
        if fields := self.known.get(both := f"\0{agent}\0{languages}"):
            return fields
        # A crawler gives its owner's address.
        agent = pattern(EMAIL).sub("", agent) if "@" in agent else agent
        fields = FIELD + USER_AGENT + FIELD + encoded(agent) if agent else b""
        if language := pattern(LANGUAGE).match(languages):
            fields += FIELD + b"language" + FIELD + encoded(language[0])
        if len(self.known) >= MAX_CACHED:
            self.known.clear()
        self.known[both] = fields
        return fields
