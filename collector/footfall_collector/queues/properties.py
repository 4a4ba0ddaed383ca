"""Makes aio-pika's decoder bear with whatever properties RabbitMQ lets through.

It drops the connection over a binary correlation id or a timestamp in nanoseconds. The broker then offers the same
message again, so that one message would block its queue for good.
"""

from collections.abc import Callable
from typing import Any

from pamqp import decode

type Decoder = Callable[[bytes], tuple[int, Any]]


def _forgiving(strict: Decoder, instead: Decoder) -> Decoder:
    def decoded(data: bytes) -> tuple[int, Any]:
        try:
            return strict(data)
        except ValueError, ArithmeticError, OSError:
            return instead(data)

    return decoded


def forgive_odd_properties() -> None:
    """Each stand-in gives the length of the value, as a decoder does, and what to take it for."""
    decode.METHODS.update(
        shortstr=_forgiving(decode.short_str, lambda data: (1 + data[0], data[1 : 1 + data[0]].decode("latin-1"))),
        table=_forgiving(decode.field_table, lambda data: (4 + int.from_bytes(data[:4]), {})),
        timestamp=_forgiving(decode.timestamp, lambda _: (8, None)),
    )
