"""Python's regular expressions, spelled for RE2 so that they mean the same there.

RE2 knows `\\w`, `\\d`, `\\s` and `\\b` for ASCII only, and folds case in its own way. So every class is written out as
the characters that Python itself accepts for it.
"""

import re
import sys
import warnings
from collections.abc import Iterator
from functools import cache, cached_property
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

type Node = tuple[Any, Any]

MAX_LENGTH = 10_000
MAX_REPEAT = 1000

# To find word boundaries in text that is not ASCII, the scan puts marks around each word, and `\b` matches a mark.
# NUL can serve, because the reader has removed it from the text.
MARK = r"\x00"
_MARKS = 3

_CHARACTER = frozenset({"LITERAL", "NOT_LITERAL", "ANY", "IN", "CATEGORY"})
_REFUSED = {
    "ASSERT": "a lookahead or lookbehind",
    "ASSERT_NOT": "a negative lookahead or lookbehind",
    "ATOMIC_GROUP": "an atomic group",
    "FAILURE": "a negative lookahead",
    "GROUPREF": "a backreference",
    "GROUPREF_EXISTS": "a conditional group",
    "POSSESSIVE_REPEAT": "a possessive repeat",
}


class Pattern:
    """A checked pattern. Only its named groups capture."""

    def __init__(self, source: str) -> None:
        if len(source) > MAX_LENGTH:
            raise ValueError(f"the pattern is longer than {MAX_LENGTH} characters")
        self.source = source
        try:
            with warnings.catch_warnings(action="error"):
                self._tree = _parser.parse(source)
            self._named = dict(sorted((number, name) for name, number in self._tree.state.groupdict.items()))
            self.ascii = self._spell(self._tree, self._tree.state.flags, unicode=False)
        except FutureWarning:
            raise ValueError(
                r"the pattern has a class inside a class; write \[ for a bracket, \d for [[:digit:]]"
            ) from None
        except (re.PatternError, OverflowError, RecursionError, Warning) as error:
            advice = "; a named group is written (?P<name>...)" if re.search(r"\(\?<\w", source) else ""
            raise ValueError(f"the pattern is not a valid regular expression: {error}{advice}") from None
        if self.has_boundaries:
            self._check_boundaries()
        if re.search(r"\{\d*,?\d\d", source):
            self._check_size()

    @property
    def groups(self) -> list[str]:
        return list(self._named.values())

    @cached_property
    def unicode(self) -> str:
        """The spelling for any text, once it is `marked`. `ascii` is faster where it is enough."""
        return self._spell(self._tree, self._tree.state.flags, unicode=True)

    @cached_property
    def has_boundaries(self) -> bool:
        return r"\b" in self.ascii.replace(r"\\", "")

    @cached_property
    def literals(self) -> list[str]:
        """Texts of which every match holds at least one. It is empty if there are none worth looking for."""
        return _literals(self._tree, self._tree.state.flags)

    @property
    def is_anchored(self) -> bool:
        return self.ascii.startswith("^")

    @property
    def is_closed(self) -> bool:
        """Whether every match reaches the end of the text."""
        return bool(self._tree) and self._tree[-1] == (_parser.AT, _parser.AT_END)

    @cached_property
    def without_message(self) -> Pattern:
        """It matches the same lines, and does not walk through the rest of each."""
        return Pattern(re.sub(r"(?<!\\)\(\?P<message>\.\*\)\$?\Z", "", self.source))

    def marked(self, text: str) -> str:
        """The text as `unicode` expects it. There are several marks, in case several `\\b` meet."""
        return re.sub(r"\w+", "\0\0\0\\g<0>\0\0\0", text) if self.has_boundaries else text

    def _spell(self, nodes: list[Node], flags: int, unicode: bool) -> str:
        return "".join(self._spell_node(node, flags, unicode) for node in nodes)

    def _spell_node(self, node: Node, flags: int, unicode: bool) -> str:
        kind, value = node[0].name, node[1]
        marks = f"{MARK}*" if unicode and self.has_boundaries else ""
        if kind in _CHARACTER:
            character = _character((node[0], tuple(value) if kind == "IN" else value), flags, unicode)
            return f"(?:{marks}{character})" if marks else character
        match kind:
            case "BRANCH":
                return f"(?:{'|'.join(self._spell(branch, flags, unicode) for branch in value[1])})"
            case "SUBPATTERN":
                number, added, removed, inner = value
                opening = "(" if number in self._named else "(?:"
                return f"{opening}{self._spell(inner, _compiler._combine_flags(flags, added, removed), unicode)})"
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = value
                body = self._spell(inner, flags, unicode)
                if len(inner) != 1 or inner[0][0].name not in _CHARACTER | {"SUBPATTERN"}:
                    body = f"(?:{body})"
                return f"{body}{_repeat(least, most)}{'?' * (kind == 'MIN_REPEAT')}"
            case "AT":
                return _anchor(value.name, flags, marks)
        raise ValueError(f"the pattern has {_REFUSED.get(kind, kind.lower())}, which the engine cannot run")

    def _check_boundaries(self) -> None:
        r"""A `\b` uses up a mark and a `$` all of them, and `^` lies before them."""
        anchors = re.sub(r"\(\?m?:|[()]", "", re.sub(r"\\[^b]", "x", self.ascii))
        if r"$\b" in anchors or r"\b^" in anchors:
            raise ValueError(r"the pattern has \b after $ or before ^, which the engine cannot run; write \b$ or ^\b")
        _boundaries_at_end(self._tree, 0)

    def _check_size(self) -> None:
        """RE2 unrolls counted repeats, and refuses a pattern that grows too large by it."""
        import pyarrow

        from footfall_analyzer.logs.columns import matches

        try:
            matches([b""], self.unicode)
        except pyarrow.ArrowInvalid:
            raise ValueError("the pattern has counted repeats too large for the engine; write + or * instead") from None


def _boundaries_at_end(nodes: list[Node], count: int) -> int:
    r"""How many `\b` can have met since the last character, given how many had before these nodes."""
    for kind, value in nodes:
        if kind.name in _CHARACTER:
            count = 0
        elif kind.name == "SUBPATTERN":
            count = _boundaries_at_end(value[3], count)
        elif kind.name == "BRANCH":
            count = max(_boundaries_at_end(branch, count) for branch in value[1])
        elif kind.name.endswith("_REPEAT"):
            least, most, inner = value
            counts = [count]
            # Past the rounds that are required, two show what meets between rounds.
            while len(counts) <= min(most, least + 2) and counts[-1] not in counts[:-1]:
                counts.append(_boundaries_at_end(inner, counts[-1]))
            count = max(counts[least:] or counts[-1:])
        elif (count := count + (value is _parser.AT_BOUNDARY)) > _MARKS:
            raise ValueError(rf"more than {_MARKS} \b can meet in the pattern, which the engine cannot run")
    return count


def _repeat(least: int, most: int) -> str:
    endless = most == _parser.MAXREPEAT
    if (least if endless else most) > MAX_REPEAT:
        raise ValueError(f"the pattern has a repeat of more than {MAX_REPEAT}, which the engine cannot run")
    if endless:
        return {0: "*", 1: "+"}.get(least, f"{{{least},}}")
    return "?" if (least, most) == (0, 1) else f"{{{least},{most}}}"


def _anchor(name: str, flags: int, marks: str) -> str:
    by_line = flags & re.MULTILINE and not name.endswith("STRING")
    if name.startswith("AT_BEGINNING"):
        return "(?m:^)" if by_line else "^"
    if name.startswith("AT_END"):
        return marks + ("(?m:$)" if by_line else "$")
    if name == "AT_NON_BOUNDARY" or flags & re.ASCII:
        raise ValueError(r"the pattern has \B, or \b with the flag (?a), which the engine cannot run")
    return MARK if marks else r"\b"


@cache
def _alphabet(unicode: bool) -> str:
    """Every character, each at the index of its code."""
    return "".join(map(chr, range(sys.maxunicode + 1 if unicode else 128)))


@cache
def _character(node: Node, flags: int, unicode: bool) -> str:
    """One node that matches one character."""
    if node[0].name == "LITERAL" and node[1] and not flags & re.IGNORECASE and (unicode or node[1] < 128):
        return _escaped(node[1])
    state = _parser.State()
    state.flags = flags
    run = (_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, _parser.SubPattern(state, [node])))
    runs = _compiler.compile(_parser.SubPattern(state, [run])).finditer(_alphabet(unicode), 1)
    spans = (found.span() for found in runs)
    ranges = "".join(_escaped(start) + f"-{_escaped(end - 1)}" * (end - start > 1) for start, end in spans)
    return f"[{ranges}]" if ranges else r"[\x{10ffff}]"


def _escaped(code: int) -> str:
    # The engine compiles a pattern to machine code only if it has no numeric escapes.
    if code >= 128:
        return rf"\x{{{code:x}}}"
    return "\\" * (chr(code) in r"\.+*?()|[]{}^$-") + chr(code)


def _literals(nodes: list[Node], flags: int) -> list[str]:
    choices = [texts for texts in _requirements(nodes, flags) if texts and min(map(len, texts)) >= 2]
    return max(choices, key=lambda texts: min(map(len, texts)), default=[])


def _requirements(nodes: list[Node], flags: int) -> Iterator[list[str]]:
    run = ""
    for kind, value in nodes:
        if kind.name == "LITERAL" and not flags & re.IGNORECASE and chr(value).isprintable():
            run += chr(value)
            continue
        yield [run]
        if kind.name == "SUBPATTERN":
            yield _literals(value[3], (flags | value[1]) & ~value[2])
        elif kind.name.endswith("_REPEAT") and value[0]:
            yield _literals(value[2], flags)
        elif kind.name == "BRANCH" and all(branches := [_literals(branch, flags) for branch in value[1]]):
            yield [text for texts in branches for text in texts]
        run = ""
    yield [run]
