"""Applies a log's patterns to lines, in the local engine."""

import re
from collections.abc import Sequence
from functools import cached_property
from string import Template

import pyarrow as pa

from footfall_analyzer.logs.columns import from_texts, serialised
from footfall_analyzer.logs.config import Log, Rule, Texts, listed
from footfall_analyzer.logs.memory import MemoryFile
from footfall_analyzer.logs.patterns import Pattern
from footfall_analyzer.logs.stamps import EPOCH
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store.engine import Engine
from footfall_analyzer.store.staging import staged

# Groups that say who and when, or that may hold any text. They never become attributes.
RESERVED = frozenset({"timestamp", "message", "exception", "user", "visitor", "customer", "user_agent"})

_LINES = "SELECT rowNumberInAllBlocks() AS n, line, '' AS rest FROM file({data:String}, LineAsString, 'line String')"
_RECORDS = "SELECT rowNumberInAllBlocks() AS n, * FROM file({data:String}, ArrowStream, 'line String, rest String')"
_MAX_NEEDLES = 255
_WORD = Pattern(r"\w+")

# An epoch may count seconds, or thousandths, millionths or billionths of them. Its size tells which.
_EPOCH = (
    "ifNull(toInt64(toDecimal128OrNull(stamp[1], 9)"
    " * [1000000000, 1000000, 1000, 1][intDiv(length(splitByChar('.', stamp[1])[1]) - 6, 3)] / 1000), -1)"
)
_IS_EPOCH = r"match(stamp[1], '^[0-9]{9,19}(\\.[0-9]+)?$')"
_OFFSET = (
    "if(toUInt8OrZero(stamp[2]) > 59 OR toUInt8OrZero(stamp[3]) > 60, -1,"
    " toInt64((toUInt8OrZero(stamp[2]) * 60 + toUInt8OrZero(stamp[3])) * 1000000"
    " + toUInt32OrZero(rightPad(stamp[4], 6, '0'))))"
)


class Scan:
    """A query for some of a log's rules. In its result, `rule` is the key of the rule, which starts from 1."""

    def __init__(self, log: Log, rules: dict[int, Rule], ascii_only: bool) -> None:
        self._log = log
        self._rules = rules
        # JSON can spell any character in ASCII.
        self._ascii_only = ascii_only and log.header is not None
        self._parameters: dict[str, object] = {}

    def of_lines(self, engine: Engine, memory: MemoryFile, texts: Sequence[bytes], compile: bool) -> pa.Table:
        with memory.holding(texts) as path:
            return self._run(engine, _LINES, path, compile)

    def of_records(self, engine: Engine, lines: Sequence[bytes], rests: Sequence[bytes], compile: bool) -> pa.Table:
        """`rests` holds what follows each first line, with the LF between them."""
        with staged(serialised(pa.Table.from_arrays([from_texts(lines), from_texts(rests)], ["line", "rest"]))) as path:
            return self._run(engine, _RECORDS, path, compile)

    def _run(self, engine: Engine, lines: str, path: str, compile: bool) -> pa.Table:
        sql = Template(sql_beside(__file__, "scan")).substitute(self._parts, lines=lines, compile=int(compile))
        return pa.ipc.open_stream(engine.export(sql, "ArrowStream", {**self._parameters, "data": path})).read_all()

    @cached_property
    def _parts(self) -> dict[str, str]:
        log, rules = self._log, self._rules
        pattern, replacement = map(self._bind, log.stamps.split)
        hour, offset = "stamp[1]", _OFFSET
        if EPOCH in log.stamps.formats:
            hour, offset = rf"if({_IS_EPOCH}, '\t', {hour})", f"if({_IS_EPOCH}, {_EPOCH}, {offset})"
        text = self._group("message") if "message" in log.groups else "line"
        if log.header:
            is_record = self._applied("match({})", log.header, "line")
            header, message, whole = self._header(log.header), text, f"{text} || rest"
        else:
            is_record = "startsWith(trimLeft(line), '{') AND isValidJSON(line)"
            header = f"[{', '.join(map(self._field, log.layout.fields.values()))}]"
            message = f"substringIndex({text}, '\\n', 1)"
            whole = f"{text} || if(empty({self._group('exception')}), '', '\\n' || {self._group('exception')})"
        conditions = ", ".join(f"if({self._condition(rule)}, {key}, 0)" for key, rule in rules.items())
        branches = "".join(f"rule = {key}, {self._found(rule)}, " for key, rule in rules.items())
        return {
            "is_record": is_record,
            "may_be_event": self._may_be_event(),
            "header": header,
            "message": message,
            "whole": whole,
            "candidates": f"arrayFilter(key -> key > 0, [{conditions or 0}])",
            "found": f"multiIf({branches}emptyArrayString())" if rules else "emptyArrayString()",
            "stamp": f"splitByChar('\\n', replaceRegexpOne({self._group('timestamp')}, {pattern}, {replacement}))",
            "hour": hour,
            "offset": offset,
            "outputs": ", ".join(f"{value} AS {name}" for name, value in self._outputs().items()),
        }

    def _outputs(self) -> dict[str, str]:
        shared = [group for group in self._log.groups if group not in RESERVED]
        names: list[list[str]] = [[] for _ in range(max(self._rules, default=0))]
        for key, rule in self._rules.items():
            names[key - 1] = [group * (group not in rule.groups) for group in shared]
            names[key - 1] += [group * (group not in RESERVED) for group in [*rule.fields, "", *rule.search.groups]]
        values = f"arrayConcat([{', '.join(map(self._group, shared))}], found)" if shared else "found"
        keys = f"{self._bind(names, 'Array(Array(String))')}[rule]"
        pairs = f"mapFromArrays({keys}, if(rule = 0, [], {values}))"
        user = self._either("user")
        if (visitor := self._either("visitor")) != "''":
            user = f"if({user} IN ('', '-'), {visitor}, {user})"
        return {
            "user": user,
            "customer": self._either("customer"),
            "user_agent": self._either("user_agent"),
            "attributes": f"mapFilter((k, v) -> notEmpty(k) AND notEmpty(v), {pairs})",
        }

    def _either(self, group: str) -> str:
        """A group of the rule's pattern if that has caught anything, and otherwise the line's."""
        places = [0] * max(self._rules, default=0)
        for key, rule in self._rules.items():
            if group in rule.groups:
                places[key - 1] = [*rule.fields, "", *rule.search.groups].index(group) + 1
        if not any(places):
            return self._group(group)
        own = f"found[{self._bind(places, 'Array(UInt16)')}[rule]]"
        return f"if(empty({own}), {self._group(group)}, {own})"

    def _group(self, name: str) -> str:
        return f"header[{self._log.groups.index(name) + 1}]" if name in self._log.groups else "''"

    def _header(self, pattern: Pattern) -> str:
        if not pattern.is_anchored or len(pattern.groups) > 9:
            return self._applied("extractGroups({})", pattern, "line")
        # The same as extractGroups, but the engine can compile this one.
        replacement = "\\n".join(f"\\\\{number + 1}" for number in range(len(pattern.groups)))
        call = f"splitByChar('\\n', replaceRegexpOne({{}}, '{replacement}'))"
        return self._applied(call, pattern, "line", after="" if pattern.ascii.endswith("$") else "[^\n]*$")

    def _field(self, keys: Texts) -> str:
        """A key with dots is tried as it stands, and then as a path into nested objects."""
        paths = dict.fromkeys(path for key in listed(keys) for path in [(key,), tuple(key.split("."))])
        values = [f"JSONExtractString(line, {', '.join(map(self._bind, path))})" for path in paths]
        hints = [f"position(line, {self._bind(f'"{path[-1]}"')}) > 0" if _is_plain(path[-1]) else "1" for path in paths]
        branches = "".join(
            f"{hint} AND notEmpty({value}), {value}, " for hint, value in zip(hints, values, strict=True)
        )
        return f"toValidUTF8(multiIf({branches}''))" if branches else "''"

    def _may_be_event(self) -> str:
        """A search for literal text, which is much faster than any pattern and rules out most lines."""
        needed = [rule.search.literals or [rule.logger] * bool(rule.logger) for rule in self._rules.values()]
        if not all(needed):
            return "1"
        literals = sorted({literal for choices in needed for literal in choices if literal})
        if not self._log.header and not all(map(_is_plain, literals)):
            literals.append("\\")
        whole = any(rule.multiline for rule in self._rules.values())
        return f"({self._holds('line', literals)} OR notEmpty(rest))" if whole else self._holds("line", literals)

    def _condition(self, rule: Rule) -> str:
        conditions = [self._holds(_text(rule), rule.search.literals)] if rule.search.literals else []
        if rule.logger is not None:
            conditions.append(f"{self._group('logger')} = {self._bind(rule.logger)}")
        for group, pattern in rule.conditions.items():
            conditions.append(self._applied("match({})", pattern, self._group(group), before="^", after="$"))
        return " AND ".join(conditions) or "1"

    def _holds(self, text: str, literals: list[str]) -> str:
        if len(literals) == 1:
            return f"position({text}, {self._bind(literals[0])}) > 0"
        lists = (literals[start : start + _MAX_NEEDLES] for start in range(0, len(literals), _MAX_NEEDLES))
        return f"({' OR '.join(f'multiSearchAny({text}, {self._bind(each, "Array(String)")})' for each in lists) or 0})"

    def _found(self, rule: Rule) -> str:
        """The rule's fields, an empty text and the pattern's groups; or nothing, if the pattern does not match."""
        groups = "['']"
        if rule.pattern:
            start = "^" * rule.search.is_anchored  # The engine sees an anchor only at the very start.
            groups = self._applied("extractGroups({})", rule.search, _text(rule), before=f"{start}()")
        if not rule.fields:
            return groups
        return f"if(empty({groups}), [], arrayConcat([{', '.join(map(self._field, rule.fields.values()))}], {groups}))"

    def _applied(self, call: str, pattern: Pattern, text: str, before: str = "", after: str = "") -> str:
        """A call on the text and the pattern, in the spelling that suits the text."""
        fast = call.format(f"{text}, {self._bind(before + pattern.ascii + after)}")
        if self._ascii_only:
            return fast
        words = (
            f"replaceRegexpAll({text}, {self._bind(_WORD.unicode)}, '\\0\\0\\0\\\\0\\0\\0\\0')"
            if pattern.has_boundaries
            else text
        )
        after = "\\x00*" * pattern.has_boundaries + after if after else ""
        exact = call.format(f"{words}, {self._bind(before + pattern.unicode + after)}")
        if pattern.has_boundaries and not call.startswith("match"):
            exact = f"arrayMap(group -> replaceAll(group, '\\0', ''), {exact})"
        return f"if(isASCII({text}), {fast}, {exact})"

    def _bind(self, value: object, type: str = "String") -> str:
        name = next((name for name, bound in self._parameters.items() if bound == value), f"p{len(self._parameters)}")
        self._parameters[name] = value
        return f"{{{name}:{type}}}"


def _text(rule: Rule) -> str:
    return "whole" if rule.multiline else "message"


def _is_plain(text: str) -> bool:
    """Whether JSON writers leave the text as it is."""
    return bool(re.fullmatch(r"[\w .,:;@#()\[\]{}!?*%$-]*", text, re.ASCII))
