"""Groups messages into templates, word by word: a place with few different words divides them, one with many varies."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from string import punctuation

from footfall_analyzer.logs.config import RESERVED

_MAX_WORDS = 12
_MAX_BRANCHES = 5
_MAX_VERBS = 12
_MAX_NUMBERS = 4

# Marks within a word's shape. No cleaned line has a NUL or an LF.
_NUMBER, _ANY, _REST = "\0", "\n", "\n\n"
_OPAQUE = re.compile(r"""[@/\\]|\d\D+\d+\D+\d|\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{6,}\b|^["']|.{60}""")
_BEFORE_USER = re.compile(r"(user|username|operator|login)[:=]?", re.IGNORECASE)
# A name is hashed as it is spelled, so with its quotes or a comma it would be another person than in other sources.
_BARE_USER = r"[^\w\s]*(?P<user>\S*?)[^\w\s]*"
_FILLERS = frozenset({"and", "at", "by", "for", "from", "in", "is", "of", "on", "the", "to", "with"})
# These belong to the number before them.
_UNITS = re.compile(r"(seconds?|secs?|minutes?|bytes?|millis|milliseconds)[:,]?", re.IGNORECASE)

type Shape = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Template:
    name: str
    pattern: str
    count: int


def find_templates(messages: Sequence[str], users: Container[str], of_requests: bool) -> list[Template]:
    """The most frequent first. The words of a request are its method and the parts of its path."""
    separator = "/" if of_requests else " "
    shapes: Counter[Shape] = Counter()
    for message, count in Counter(messages).items():
        words = (message.partition("?")[0] if of_requests else message).split(separator, _MAX_WORDS)
        shapes[(*map(_shape, words[:_MAX_WORDS]), *[_REST] * (len(words) > _MAX_WORDS))] += count
    found = _divide((), shapes, 2 if of_requests else 1, users)
    templates = [Template(_name(shape), _pattern(shape, separator), count) for shape, count in found]
    return sorted(templates, key=lambda template: (-template.count, template.pattern))


def _shape(word: str) -> str:
    if key := re.match(r"[A-Za-z_]+=(?!\d+\W?$)", word):
        return key[0] + _ANY
    return _ANY if _OPAQUE.search(word) else re.sub("[0-9]+", _NUMBER, word)


def _divide(start: Shape, rests: Counter[Shape], fixed: int, users: Container[str]) -> Iterator[tuple[Shape, int]]:
    """The templates of messages that begin alike. Their first `fixed` words are rarely variable."""
    branches: defaultdict[Shape, Counter[Shape]] = defaultdict(Counter)
    for rest, count in rests.items():
        branches[rest[:1]][rest[1:]] += count
    # One user's name could be a plain word too, such as admin. Two in one place are names, and must not name events.
    holds_users = sum(word[0].strip(punctuation) in users for word in branches if word) > 1
    if not (holds_users or _varies(start, branches, fixed)):
        for word, following in branches.items():
            yield from _divide(start + word, following, fixed, users) if word else [(start, following.total())]
        return
    if ended := branches.pop((), None):
        yield start, ended.total()
    merged = sum(branches.values(), Counter[Shape]())
    next_words = {rest[:1] for rest in merged}
    if (_REST,) in branches or (
        len(next_words) > 1 and (() in next_words or len(next_words) > _MAX_BRANCHES) and start
    ):
        yield (*start, _REST), merged.total()  # Free text, such as what was searched for.
    else:
        yield from _divide((*start, _ANY), merged, fixed, users)


def _varies(start: Shape, branches: dict[Shape, Counter[Shape]], fixed: int) -> bool:
    words = [word for word in branches if word]
    # Names go on in the same few ways, and different verbs do not.
    seconds = {rest[:1] for following in branches.values() for rest in following}
    go_on_alike = len(seconds) < len(words) / 2
    if len(start) < fixed:
        return not start and len(words) > _MAX_VERBS and go_on_alike
    if (_ANY,) in branches or (_REST,) in branches:
        return len(words) > 1
    names_someone = _BEFORE_USER.fullmatch(start[-1]) and len(words) > 1
    are_verbs = not go_on_alike and all(len(rest) > 2 for following in branches.values() for rest in following)
    return bool(names_someone) or len(words) > (_MAX_VERBS if are_verbs else _MAX_BRANCHES)


def _name(shape: Shape) -> str:
    words = [word.lower() for part in shape for word in re.findall(r"[^\W\d_]{2,}", part)]
    return ".".join([word for word in words if word not in _FILLERS][:3]) or "message"


def _pattern(shape: Shape, separator: str) -> str:
    word = r"\S*" if separator == " " else "[^/?]*"
    groups: list[str] = []
    pattern = ""
    for index, part in enumerate(shape):
        pattern += separator * bool(index)
        before = shape[index - 1] if index else ""
        for piece in [part] if part == _REST else filter(None, re.split(f"([{_NUMBER}{_ANY}])", part)):
            if piece not in (_NUMBER, _ANY, _REST):
                pattern += re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", piece)
                before = piece if piece.strip("([#") else before
                continue
            value = {_NUMBER: r"\d+", _ANY: word, _REST: ".*"}[piece]
            group = _group(before, piece, groups)
            groups += [group] * bool(group)
            if (group, value) == ("user", r"\S*"):
                pattern += _BARE_USER
            else:
                pattern += f"(?P<{group}>{value})" if group else value
            before = ""
    return f"^{pattern}{'$' if separator == ' ' else r'(?:\?|$)'}"


def _group(before: str, mark: str, taken: list[str]) -> str:
    """A number is named after the word before it. Text is captured only as the user, who is then pseudonymised."""
    if _BEFORE_USER.fullmatch(before) and mark != _REST:
        return "" if "user" in taken else "user"
    name = "_".join(re.findall("[a-z]+", before.lower())[-2:])
    is_personal = re.search("user|uid|account|phone", name)
    if mark != _NUMBER or len(name) < 3 or is_personal or name in {*taken, *RESERVED} or len(taken) >= _MAX_NUMBERS:
        return ""
    return "" if name in {*_FILLERS, "level", "logger"} or _UNITS.fullmatch(before) else name
