"""What holds for everything that outside senders deliver, whatever its format."""

import codecs
import re

import msgspec

from footfall_agent.errors import FootfallError

MAX_NAME = 512
MAX_VALUE = 8192
MAX_ATTRIBUTES = 256

# 2000-01-01. An earlier time is a clock that was never set, and each month would cost the store a partition.
EARLIEST_SECOND = 946_684_800

# A name may end in one of these. Its words may be joined by any one sign, by capitals or by nothing.
_IDENTIFYING_ENDINGS = [
    *("user id", "user name", "user agent", "session id", "visitor id", "device id"),
    *("first name", "last name", "full name", "display name", "given name", "family name", "sur name"),
    *("e mail", "e mail address", "phone", "phone number", "ip", "ip addr(?:ess)?", "remote addr(?:ess)?"),
    *("password", "passwd", "secret", "token", "api key", "authorization", "cookies?"),
]
_AFTER_A_SIGN = "|".join(_IDENTIFYING_ENDINGS)
_AFTER_A_WORD = "|".join(f"(?-i:{ending[0].upper()}){ending[1:]}" for ending in _IDENTIFYING_ENDINGS)
_IDENTIFYING_WORDS = rf"(?:.*[\W_])?(?:{_AFTER_A_SIGN})|.*(?-i:[a-z0-9])(?:{_AFTER_A_WORD})".replace(" ", r"[\W_]?")
_IDENTIFYING_CONVENTIONS = (
    r"(?:end)?user(?:\.(?:id|name|hash|pseudo\.id))?|visitor|(?:session|device|app\.installation)\.(?:previous_)?id"
    r"|(?:client|source|peer|net\.peer|net\.sock\.peer|network\.peer)\.(?:address|addr|port|hostname)|geo\..*"
    r"|db\.(?:statement(?:\..*)?|user|connection_string|query\.text|(?:query|operation)\.parameters?\..*)"
    r"|url\.(?:query|fragment)|http\.query(?:[._]string)?|graphql\.(?:document|source|variables\..*)"
    r"|(?:http|rpc|rpc\.\w+)\.(?:request|response)\.(?:headers?|metadata|body|query|params)(?:\..*)?"
    r"|user_agent\.original|process\.(?:command_line|command_args|owner)|messaging\.kafka\.message[._]key"
    r"|(?:exception|error)\.(?:message|msg|stack|stacktrace)|otel\.status_description"
    r"|gen_ai\.(?:prompt|completion|input|output\.messages|system_instructions|tool\.call)(?:\..*)?"
)

# The attributes that are dropped, by name. Both `re` and the engine's RE2 read this pattern.
IDENTIFYING = rf"(?i)^(?:{_IDENTIFYING_CONVENTIONS}|{_IDENTIFYING_WORDS})$"

# In a value that is a URL or a path, this keeps all but the credentials, the query string and the fragment.
URL = r"(?s)^(?:([a-zA-Z][a-zA-Z0-9+.-]*://)(?:[^/?#]*@)?|(/))([^?#]*).*$"
URL_KEPT = r"\1\2\3"

# In JSON: an escaped backslash, a pair of surrogates, or as the group, one on its own.
_SURROGATES = re.compile(rb"(?i)\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f][0-9a-f]{2}))")


class Malformed(FootfallError):
    """The input is wrong, and sending it again will not help. The message is for the sender: it may quote the input."""


def decode_json[T](decoder: msgspec.json.Decoder[T], body: bytes) -> T:
    body = body.removeprefix(codecs.BOM_UTF8)
    try:
        try:
            return decoder.decode(body)
        except msgspec.DecodeError:
            if (mended := _without_half_characters(body)) == body:
                raise
            return decoder.decode(mended)
    except msgspec.DecodeError as error:
        raise Malformed(str(error)) from None
    except UnicodeDecodeError:
        raise Malformed("JSON must be in UTF-8") from None
    except RecursionError:
        raise Malformed("the JSON is nested too deeply") from None


def _without_half_characters(body: bytes) -> bytes:
    """JavaScript that cuts a text short can leave half an emoji, which should not cost a whole batch."""
    return _SURROGATES.sub(lambda found: rb"\ufffd" if found[1] else found[0], body)
