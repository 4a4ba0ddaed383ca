"""What is hidden in attribute values.

The agent applies these patterns with `re` (in ASCII mode) and the store with RE2, so they use only what both have.
"""

_LETTER = r"[^\x00-\x2c./:-@\[-^`{-\x7f]"  # Letters of any script, digits, "-" and "_".
_HEX = "[0-9A-Fa-f]{1,4}"
_IPV4 = r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}"

EMAIL = rf"(?:{_LETTER}|[.+%'])+(?:@|%40){_LETTER}+(?:\.{_LETTER}+)+"
IP_ADDRESS = "|".join(
    [
        rf"(?:::[fF]{{4}}:)?{_IPV4}",
        rf"\b(?:{_HEX}:){{7}}{_HEX}\b",
        rf"\b(?:{_HEX}:){{1,6}}(?::{_HEX}){{1,6}}\b",
        rf"\b(?:{_HEX}:){{2,7}}:",
        rf"\B:(?::{_HEX}){{1,7}}\b",
    ]
)

MASKS = ((EMAIL, "<email>"), (IP_ADDRESS, "<ip>"))

# Attributes that describe software and never a person, so that their rare values are shown.
UNMASKED_ATTRIBUTES = frozenset({"browser_version", "level", "logger", "os_version"})
# An application may use the other names for text of its own, which is why those are still masked.
SAFE_ATTRIBUTES = UNMASKED_ATTRIBUTES | {"bot", "browser", "language", "method", "os", "route", "status"}
