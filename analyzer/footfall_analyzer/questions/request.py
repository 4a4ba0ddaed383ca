"""What is asked."""

import msgspec


class Request(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Everything is text as a user types it, so a request fits in a command, a URL or a file."""

    question: str
    parameters: dict[str, str] = {}
    customers: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    """With `customers`, these add up: a customer counts who is named, or is in any of the groups."""
    since: str = ""
    until: str = ""
    """A date, a time, a month, `today`, or a time ago such as 30d. `since` is inclusive and `until` exclusive."""
    by: str = ""
    """`customer`, a group whose subgroups to split by, or `none`."""
    compare: str = ""
    """`previous`, SINCE..UNTIL, customer=NAME or group=NAME."""
    measure: str = ""
    timezone: str = ""
