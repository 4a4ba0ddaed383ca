"""OTLP's JSON form. Protobuf's own JSON parser is slow, and takes the hexadecimal ids for base64.

A field that is null has its default, which is also how the engine reads it.
"""

from typing import Annotated, Literal

import msgspec

from footfall_collector.intake import decode_json

type Int64 = Annotated[int, msgspec.Meta(ge=-(1 << 63), le=(1 << 63) - 1)]
type Nanoseconds = Annotated[int, msgspec.Meta(ge=0, le=(1 << 63) - 1)]


class Message(msgspec.Struct, rename="camel", omit_defaults=True, gc=False):
    """Unknown fields are ignored, as the protocol asks."""


class Scalar(Message):
    string_value: str | None = None
    bool_value: bool | None = None
    int_value: Int64 | None = None
    double_value: float | None = None


class List(Message):
    values: list[Scalar] | None = None


class Value(Scalar):
    array_value: List | None = None


class Attribute(Message):
    key: str | None = None
    value: Value | None = None


class Attributed(Message):
    attributes: list[Attribute] | None = None


class Status(Message):
    code: Literal[0, 1, 2, "STATUS_CODE_UNSET", "STATUS_CODE_OK", "STATUS_CODE_ERROR"] | None = None

    def __post_init__(self) -> None:
        self.code = 2 if self.code in (2, "STATUS_CODE_ERROR") else None


class Span(Attributed):
    trace_id: str = ""
    span_id: str = ""
    parent_span_id: str | None = None
    name: str | None = None
    start_time_unix_nano: Nanoseconds = 0
    end_time_unix_nano: Nanoseconds | None = None
    events: list[Attributed] | None = None
    status: Status | None = None

    def __post_init__(self) -> None:
        self.attributes = self.attributes or []
        try:
            bytes.fromhex(self.trace_id + self.span_id + (self.parent_span_id or ""))
        except ValueError:
            raise ValueError("Ids must be hexadecimal") from None


class ScopeSpans(Message):
    spans: list[Span] | None = None


class ResourceSpans(Message):
    resource: Attributed | None = None
    scope_spans: list[ScopeSpans] | None = None

    def add_attribute(self, key: str, value: str) -> None:
        others = self.resource.attributes if self.resource else None
        self.resource = Attributed([*(others or ()), Attribute(key, Value(value))])


class Request(Message):
    resource_spans: list[ResourceSpans] | None = None


# Not strict, because a 64-bit number may come as a number or as a string.
_decoder = msgspec.json.Decoder(Request, strict=False)


def decode(body: bytes) -> Request:
    return decode_json(_decoder, body)
