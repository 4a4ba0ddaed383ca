"""Events as JSON, one object or a list of them, from browsers, servers and queues."""

import hmac
import re
import secrets
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Annotated, Any

import msgspec

from footfall_analyzer.events.privacy import keyed_id
from footfall_analyzer.events.rows import Event
from footfall_collector import intake
from footfall_collector.intake import MAX_ATTRIBUTES, MAX_NAME, MAX_VALUE, Malformed

MAX_EVENTS = 10_000
MAX_DEPTH = 8

# A smaller difference between two clocks is more likely the time that the request took.
_SKEW = 10_000_000
_MAX_AHEAD = 300_000_000
_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)
_URL = re.compile(intake.URL)

type Text = Annotated[str, msgspec.Meta(max_length=MAX_NAME)]
type Instant = Annotated[datetime, msgspec.Meta(tz=True)]


class Sent(msgspec.Struct, gc=False):
    name: Annotated[str, msgspec.Meta(max_length=MAX_NAME, pattern=r"\S")]
    id: Text | int | None = None
    time: Instant | None = None
    sent: Instant | None = None
    """When the sender's clock says that this was sent, which shows how wrong that clock is."""
    service: Text | None = None
    customer: Text | int | None = None
    user: Text | int | None = None
    visitor: Text | int | None = None
    duration_ms: Annotated[float, msgspec.Meta(ge=0)] | None = None
    properties: dict[str, Any] | tuple[()] | None = None
    """PHP and Lua write an empty object as an empty list."""


_decoder = msgspec.json.Decoder(Sent | Annotated[list[Sent], msgspec.Meta(max_length=MAX_EVENTS)])


@dataclass(slots=True)
class Delivery:
    """What is known about a body apart from its text."""

    key: bytes
    source: str
    customer: str = ""
    """Overrides the events' own."""
    default_customer: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    safe: Collection[str] = ()
    receipt: str = ""
    """The same in every delivery of this body, if the transport has such a thing. It identifies events with no id."""
    received: int = field(default_factory=lambda: time.time_ns() // 1000)
    """In microseconds since 1970."""


def decode_events(body: bytes, delivery: Delivery) -> list[Event]:
    """All the events, to be stored with `write_once`, or else Malformed."""
    decoded = intake.decode_json(_decoder, body)
    listed = decoded if isinstance(decoded, list) else [decoded]
    receipt = delivery.receipt
    if not receipt and any(sent.time and not _text(sent.id) for sent in listed):
        # The same text, times included, is the same events again. With neither id nor time, nothing shows a repeat.
        receipt = hmac.digest(repr(delivery.attributes).encode(), body, "sha256").hex()
    events = []
    for position, sent in enumerate(listed):
        attributes = dict(delivery.attributes)
        try:
            _flatten(sent.properties or {}, attributes, delivery.safe)
        except Malformed as error:
            raise Malformed(f"{error} - at `${f'[{position}]' if listed is decoded else ''}.properties`") from None
        name = sent.name.strip()
        customer = delivery.customer or _text(sent.customer) or delivery.default_customer
        user = _text(sent.user) or _text(sent.visitor)
        identity = _text(sent.id) or ((receipt, position) if receipt and (sent.time or delivery.receipt) else None)
        events.append(
            Event(
                name,
                _corrected_time(sent, delivery.received),
                _id(delivery.key, identity and (identity, name, customer, user)),
                delivery.source,
                sent.service or "",
                customer,
                user,
                duration_ms=sent.duration_ms,
                attributes={key: _bare(text, user) if "/" in text else text for key, text in attributes.items()},
                position=position,
            )
        )
    return events


def _text(value: str | int | None) -> str:
    return "" if value is None else str(value)


def _bare(text: str, user: str) -> str:
    """A URL or a path without what may name a person. Other text stays."""
    bare, is_url = _URL.subn(intake.URL_KEPT, text)
    return "/".join(":user" if part == user else part for part in bare.split("/")) if is_url and user else bare


def _id(key: bytes, identity: object) -> int:
    return keyed_id(key, msgspec.json.encode(identity)) if identity else secrets.randbits(64)


def _corrected_time(sent: Sent, received: int) -> int:
    if sent.time is None:
        return received
    happened = (sent.time - _EPOCH) // _MICROSECOND
    if sent.sent and abs(behind := received - (sent.sent - _EPOCH) // _MICROSECOND) > _SKEW:
        happened += behind
    return happened if intake.EARLIEST_SECOND * 1_000_000 <= happened <= received + _MAX_AHEAD else received


def _flatten(
    properties: dict[str, Any], attributes: dict[str, str], safe: Collection[str], holders: tuple[str, ...] = ()
) -> None:
    """Add the properties to the attributes. Those of an inner object get dotted names."""
    if len(holders) >= MAX_DEPTH:
        raise Malformed(f"Expected at most {MAX_DEPTH} levels of nesting")
    is_private = holders and any(map(_identifies, holders))  # As in {"user": {"login": "annika"}}.
    for name, value in properties.items():
        name = f"{holders[-1]}.{name}" if holders else name
        if len(name) > MAX_NAME:
            raise Malformed(f"Expected names of at most {MAX_NAME} characters")
        if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
            value = dict(zip(map(str, range(len(value))), value, strict=True))
        if isinstance(value, dict):
            _flatten(value, attributes, safe, (*holders, name))
        elif value is not None and (name in safe or not (is_private or _identifies(name))):
            text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
            if len(text) > MAX_VALUE:
                raise Malformed(f"Expected at most {MAX_VALUE} characters in `{name}`")
            attributes[name] = text
            if len(attributes) > MAX_ATTRIBUTES:
                raise Malformed(f"Expected at most {MAX_ATTRIBUTES} attributes")


@lru_cache(maxsize=4096)
def _identifies(name: str) -> bool:
    return re.match(intake.IDENTIFYING, name, re.ASCII) is not None
