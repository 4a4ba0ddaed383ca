"""Applies a log's patterns to lines, in the local engine."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from string import Template

import pyarrow as pa

from footfall_analyzer.config import listed
from footfall_analyzer.logs.columns import as_table, from_texts
from footfall_analyzer.logs.config import Log, Rule, Texts
from footfall_analyzer.logs.memory import MemoryFile
from footfall_analyzer.logs.patterns import MARK, Pattern
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store.engine import Engine

_LINES = "SELECT rowNumberInAllBlocks() AS n, line FROM file({data:String}, LineAsString, 'line String')"
_RECORDS = "SELECT rowNumberInAllBlocks() AS n, * FROM file({data:String}, ArrowStream, 'line String, rest String')"
_FEW_LITERALS = 12  # For more, a search that is compiled for them is faster than a plain one.
_WORD = Pattern(r"\w+")


class Scan:
    """A query for some of a log's rules, each under a key from 1 up.

    Its rows have `rule`, `timestamp`, `user`, `customer` and `user_agent` if the log has them, the line's other groups
    as `shared_0` and so on, and in `found` a value for each of the rule's `slots`. With `whole_records`, it reads
    records and not lines.
    """

    def __init__(self, log: Log, rules: dict[int, Rule], ascii_only: bool, whole_records: bool = False) -> None:
        self._log = log
        self._rules = rules
        self._ascii_only = ascii_only and log.header is not None  # JSON can spell any character in ASCII.
        self._whole_records = whole_records
        self._names: dict[str, str] = {}
        self._parameters: dict[str, object] = {}

    def of_lines(self, engine: Engine, lines: MemoryFile, compile: bool) -> pa.Table:
        return self._run(engine, self._sql, lines, compile)

    def of_records(self, engine: Engine, firsts: Sequence[bytes], rests: Sequence[bytes], compile: bool) -> pa.Table:
        """`rests` holds what follows each first line, from the LF between them on."""
        with MemoryFile.of_table(as_table(line=from_texts(firsts), rest=from_texts(rests))) as records:
            return self.of_lines(engine, records, compile)

    def stamps(self, engine: Engine, firsts: Sequence[bytes], compile: bool) -> pa.ChunkedArray:
        """The timestamp of each record. A query of its own is much quicker to plan than one for rules."""
        sql = Template(sql_beside(__file__, "stamps")).safe_substitute(
            header=self._header(), timestamp=self._group("timestamp")
        )
        with MemoryFile.of_table(as_table(line=from_texts(firsts))) as records:
            return self._run(engine, sql, records, compile)["timestamp"]

    def _run(self, engine: Engine, sql: str, memory: MemoryFile, compile: bool) -> pa.Table:
        with memory.shared() as path:
            sql = Template(sql).substitute(compile=int(compile))
            data = engine.export(sql, "ArrowStream", {**self._parameters, "data": path})
        # Each chunk costs later on: when it is stored, users' names are hashed and patterns are set up anew for it.
        return pa.ipc.open_stream(data).read_all().combine_chunks()

    @cached_property
    def _sql(self) -> str:
        log = self._log
        message = self._group("message") if "message" in log.groups else "line"
        if log.header:
            is_record = self._applied("match({})", log.header.without_message, "line")
            whole = "message || rest" if self._whole_records else "message"
        else:
            is_record = "startsWith(trimLeft(line), '{') AND isValidJSON(line)"
            whole = f"{message} || if(empty({self._group('exception')}), '', '\\n' || {self._group('exception')})"
            message = f"substringIndex({message}, '\\n', 1)"
        branches = "".join(f"rule = {key}, {self._found(rule)}, " for key, rule in self._rules.items())
        return Template(sql_beside(__file__, "scan")).safe_substitute(
            lines=_RECORDS if self._whole_records else _LINES,
            is_record=is_record,
            may_be_event=self._may_be_event(),
            header=self._header(),
            message=message,
            whole=whole,
            candidates=self._candidates(),
            found=f"multiIf({branches}emptyArrayString())" if branches else "emptyArrayString()",
            outputs=self._outputs(),
        )

    def _outputs(self) -> str:
        user = self._either("user")
        if "visitor" in self._log.all_groups:
            user = f"if(trimBoth({user}) IN ('', '-'), {self._either('visitor')}, {user})"
        outputs = {
            "timestamp": self._group("timestamp"),
            "user": user,
            **{group: self._either(group) for group in ("customer", "user_agent") if group in self._log.all_groups},
            **{f"shared_{index}": self._group(group) for index, group in enumerate(self._log.shared_groups)},
        }
        return ", ".join([*(f"{value} AS {name}" for name, value in outputs.items()), "found"])

    def _either(self, group: str) -> str:
        """A group of the rule's pattern if that has caught anything, and otherwise the line's."""
        places = [rule.slots.index(group) + 1 if group in rule.slots else 0 for rule in self._log.event]
        if not any(places):
            return self._group(group)
        own = f"found[{self._bind(places, 'Array(UInt16)')}[rule]]"
        return f"if(empty({own}), {self._group(group)}, {own})"

    def _group(self, name: str) -> str:
        return f"header[{self._log.groups.index(name) + 1}]" if name in self._log.groups else "''"

    def _header(self) -> str:
        """The values of the line's groups."""
        if not (pattern := self._log.header):
            return f"[{', '.join(map(self._field, self._log.layout.fields.values()))}]"
        if not pattern.is_anchored or len(pattern.groups) > 9:
            return self._applied("extractGroups({})", pattern, "line")
        # The same as extractGroups, but the engine can compile this one.
        replacement = "\\n".join(f"\\\\{number + 1}" for number in range(len(pattern.groups)))
        call = f"splitByChar('\\n', replaceRegexpOne({{}}, '{replacement}'))"
        return self._applied(call, pattern, "line", after="" if pattern.is_closed else "[^\n]*$")

    def _field(self, keys: Texts) -> str:
        """A key with dots is tried as it stands, and then as a path into nested objects."""
        branches = ""
        for path in dict.fromkeys(path for key in listed(keys) for path in [(key,), tuple(key.split("."))]):
            value = f"JSONExtractString(line, {', '.join(map(self._bind, path))})"
            # Each extraction parses the line, so it is worth seeing first whether the key is there.
            present = f"position(line, {self._bind(f'"{path[-1]}"')}) > 0" if _is_plain(path[-1]) else "1"
            branches += f"{present} AND notEmpty({value}), {value}, "
        return f"toValidUTF8(multiIf({branches}''))" if branches else "''"

    def _may_be_event(self) -> str:
        """A search for literal text, which is much faster than any pattern and rules out most lines."""
        needed = [rule.literals for rule in self._rules.values()]
        if not all(needed) or self._whole_records:
            return "1"
        literals = sorted({literal for choices in needed for literal in choices})
        escapes = [] if self._log.header or all(map(_is_plain, literals)) else ["\\"]
        return self._holds("line", literals + escapes)

    def _candidates(self) -> str:
        """The rules that are worth trying on a record. Those that need just one text are all found in one search."""
        searched = {
            key: rule.search.literals[0]
            for key, rule in self._rules.items()
            if len(rule.search.literals) == 1 and rule.logger is None and not rule.where
        }
        text = "whole" if any(self._rules[key].multiline for key in searched) else "message"
        lists = []
        if len(searched) > _FEW_LITERALS:
            indices = f"multiMatchAllIndices({text}, {self._bind(_as_patterns(searched.values()), 'Array(String)')})"
            lists.append(f"arrayMap(index -> {list(searched)}[index], {indices})")
        elif searched:
            positions = f"multiSearchAllPositions({text}, {self._bind(list(searched.values()), 'Array(String)')})"
            lists.append(f"arrayFilter((key, position) -> position > 0, {list(searched)}, {positions})")
        if others := [
            f"if({self._condition(rule)}, {key}, 0)" for key, rule in self._rules.items() if key not in searched
        ]:
            lists.append(f"arrayFilter(key -> key > 0, [{', '.join(others)}])")
        return f"CAST(arrayConcat({', '.join(lists) or '[]'}), 'Array(UInt16)')"

    def _condition(self, rule: Rule) -> str:
        conditions = [self._holds(_text(rule), rule.search.literals)] if rule.search.literals else []
        if rule.logger is not None:
            conditions.append(f"{self._group('logger')} = {self._bind(rule.logger)}")
        for group, pattern in rule.conditions.items():
            conditions.append(self._applied("match({})", pattern, self._group(group), before="^", after="$"))
        return " AND ".join(conditions) or "1"

    def _holds(self, text: str, literals: list[str]) -> str:
        if len(literals) > _FEW_LITERALS:
            return f"multiMatchAny({text}, {self._bind(_as_patterns(literals), 'Array(String)')})"
        return f"multiSearchAny({text}, {self._bind(literals, 'Array(String)')})" if literals else "0"

    def _found(self, rule: Rule) -> str:
        """The values of the rule's slots, or nothing if its pattern does not match."""
        groups = "['']"
        if rule.pattern:
            groups = self._applied("extractGroups({})", rule.search, _text(rule), after="()" * (not rule.search.groups))
        if not rule.fields:
            return groups
        return f"if(empty({groups}), [], arrayConcat([{', '.join(map(self._field, rule.fields.values()))}], {groups}))"

    def _applied(self, call: str, pattern: Pattern, text: str, before: str = "", after: str = "") -> str:
        """A call on the text and the pattern, in the spelling that suits the text."""
        fast = call.format(f"{text}, {self._bind(before + pattern.ascii + after)}")
        if self._ascii_only:
            return fast
        if not pattern.has_boundaries:
            exact = call.format(f"{text}, {self._bind(before + pattern.unicode + after)}")
        else:
            marked = rf"replaceRegexpAll({text}, {self._bind(_WORD.unicode)}, '\0\0\0\\0\0\0\0')"
            exact = call.format(f"{marked}, {self._bind(f'{before}{pattern.unicode}{MARK}*{after}')}")
            if not call.startswith("match"):
                exact = rf"arrayMap(group -> replaceAll(group, '\0', ''), {exact})"
        return f"if(isASCII({text}), {fast}, {exact})"

    def _bind(self, value: object, type: str = "String") -> str:
        name = self._names.setdefault(repr(value), f"p{len(self._names)}")
        self._parameters[name] = value
        return f"{{{name}:{type}}}"


def _text(rule: Rule) -> str:
    return "whole" if rule.multiline else "message"


def _as_patterns(literals: Iterable[str]) -> list[str]:
    return [re.escape(literal) for literal in literals]


def _is_plain(text: str) -> bool:
    """Whether JSON writers leave the text as it is."""
    return bool(re.fullmatch(r"[\w .,:;@#()\[\]{}!?*%$-]*", text, re.ASCII))
