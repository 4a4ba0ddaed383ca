"""What a user-agent string says about the browser. The string itself is a fingerprint, so it is never stored."""

from collections.abc import Mapping
from functools import cache, lru_cache
from types import MappingProxyType

from ua_parser import Domain, load_lazy_builtins
from ua_parser.regex import Resolver

MAX_LENGTH = 1024
UNKNOWN = "Other"


def describe_user_agent(text: str) -> Mapping[str, str]:
    """The attributes `browser`, `browser_version` (the major one), `os` and `bot`; none for an empty string or `-`."""
    return _describe(text[:MAX_LENGTH].strip())


@cache
def _resolver() -> Resolver:
    return Resolver(load_lazy_builtins())


@lru_cache(maxsize=16_384)
def _describe(text: str) -> Mapping[str, str]:
    if text in ("", "-"):
        return MappingProxyType({})
    found = _resolver()(text.encode(errors="replace").decode(), Domain.ALL)
    attributes = {
        "browser": found.user_agent.family if found.user_agent else UNKNOWN,
        "os": found.os.family if found.os else UNKNOWN,
        "bot": "true" if found.device and found.device.family == "Spider" else "false",
    }
    if found.user_agent and found.user_agent.major:
        attributes["browser_version"] = found.user_agent.major
    return MappingProxyType(attributes)
