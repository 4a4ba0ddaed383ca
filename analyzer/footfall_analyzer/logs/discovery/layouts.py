"""Recognises a log's line format: a built-in one, or else a pattern that is put together field by field."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from footfall_analyzer.config import listed
from footfall_analyzer.logs.config import formats
from footfall_analyzer.logs.discovery.dates import StampForm, stamp_form
from footfall_analyzer.logs.stamps import EPOCH, ISO

_SAMPLE = 5000
_MAX_FIELDS = 10
_LEVEL = re.compile(
    "TRACE|DEBUG|INFO|NOTICE|WARN(ING)?|ERR(OR)?|SEVERE|CRIT(ICAL)?|FATAL|FINE(R|ST)?|INF|WRN|DBG", re.IGNORECASE
)
_THREAD = re.compile(r"main$|.*(thread|pool|worker|exec|task|sched)|.*[-#: ]\d+$|[\da-f-]{6,}$|\d+$", re.IGNORECASE)
_USER_KEY = re.compile(r"(user|usr|login|operator|account)(_?(id|name))?|uid", re.IGNORECASE)
_CUSTOMER_KEY = re.compile(r"(customer|tenant)(_?id)?", re.IGNORECASE)

# What may come between two fields, and what a field may look like: its start, its value and its end.
_GAPS = [r" *\| *", r"\t", ";", " +- +", ": +", " +", ",", ":", ""]
_FIELDS = [
    (r"\[", r"[^\]]*", r"\]"),
    (r"\(", r"[^)]*", r"\)"),
    ("<", "[^>]*", ">"),
]


@dataclass(frozen=True, slots=True)
class Layout:
    format: str | None = None
    pattern: str | None = None
    timestamp: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def header(self) -> re.Pattern[str] | None:
        pattern = formats()[self.format].pattern if self.format else self.pattern
        return re.compile(pattern) if pattern else None

    @property
    def is_access_log(self) -> bool:
        return self.header is not None and "method" in self.header.groupindex

    def values(self, group: str, lines: Sequence[str]) -> list[str]:
        """What each record has for a group, or nothing."""
        if header := self.header:
            return [found.groupdict().get(group) or "" for found in map(header.search, lines) if found]
        keys = listed(self.fields.get(group) or formats()["json"].fields[group])
        texts = (next((each[key] for key in keys if each.get(key)), "") for each in _objects(lines))
        return [str(text).partition("\n")[0] for text in texts]


def recognise(lines: Sequence[str]) -> Layout | None:
    sample = lines[:: len(lines) // _SAMPLE + 1]
    if len(objects := _objects(sample)) > len(sample) / 2:
        return _json_layout(objects)
    built_in = [Layout(name, notes=[each.description]) for name, each in formats().items() if each.pattern]
    form = stamp_form(lines)
    # A built-in format comes first, and so wins a tie.
    candidates = [*built_in, *([_Builder(form, sample).layout()] if form else [])]
    best = max(candidates, key=lambda layout: _score(layout, sample))
    return best if _score(best, sample)[0] else None


def _score(layout: Layout, lines: Sequence[str]) -> tuple[int, int]:
    """How many lines it matches, and how much it finds in them."""
    assert layout.header
    matches = list(filter(None, map(layout.header.search, lines)))
    return len(matches), len({group for found in matches for group, value in found.groupdict().items() if value})


def _objects(lines: Sequence[str]) -> list[dict[str, Any]]:
    objects = []
    for line in lines:
        with suppress(ValueError, RecursionError):
            if line.lstrip().startswith("{"):
                objects.append(json.loads(line))
    return objects


def _json_layout(objects: list[dict[str, Any]]) -> Layout | None:
    keys = [key for key, _ in Counter(key for each in objects for key in each).most_common(100)]
    texts = {key: [str(each[key]) for each in objects if each.get(key) is not None] for key in keys}
    known = {group: [key for key in listed(each) if key in texts] for group, each in formats()["json"].fields.items()}
    stamps = ((key, stamp_form(texts[key])) for key in known["timestamp"] or keys)
    key, form = next(((key, form) for key, form in stamps if form), ("", None))
    if not form:
        return None
    wordy = [each for each in keys if each != key and any(" " in text for text in texts[each])]
    guesses = {
        "timestamp": [key],
        "message": [each for each in keys if each.lower() in ("action", "text", "type", "name", "@m")] + wordy,
        "user": list(filter(_USER_KEY.fullmatch, keys)),
        "customer": list(filter(_CUSTOMER_KEY.fullmatch, keys)),
    }
    fields = {group: found[0] for group, found in guesses.items() if found and not known.get(group)}
    timestamp = None if form.formats[0] in (ISO, EPOCH) else form.formats[0]
    note = f"The keys are {', '.join(filter(str.isprintable, keys))}. To keep one as an attribute, add it to `fields`."
    return Layout("json", None, timestamp, fields, [note], form.doubts)


class _Builder:
    """Takes from the start of the lines whatever nearly all of them have there."""

    def __init__(self, form: StampForm, lines: Sequence[str]) -> None:
        self._form = form
        found = [(line, match.start()) for line in lines if (match := form.find(line))]
        # A line of a stack trace may quote a timestamp further on.
        usual = Counter(start for _, start in found).most_common(1)[0][0] if found else 0
        self._rests = [line for line, start in found if start == usual or usual > 1]
        self._pattern = "^"
        self._notes: list[str] = []

    def layout(self) -> Layout:
        stamp = f"(?P<timestamp>{self._form.pattern})"
        for _ in range(_MAX_FIELDS):
            if any(self._take(each) for each in (stamp, rf"\[{stamp}\]")):
                break
            if not (self._take_field() or self._take(r"\w+=") or self._take(r"\S+ +")):
                self._take(f".*?{stamp}")
                break
            self._take_gap()
        if "<timestamp>" not in self._pattern:
            self._pattern += f".*?{stamp}"
        for _ in range(_MAX_FIELDS):
            self._take_gap()
            if not self._take_field():
                break
        return Layout(
            None, f"{self._pattern}(?P<message>.*)$", self._form.formats[0], {}, self._notes, self._form.doubts
        )

    def _take_gap(self) -> None:
        any(map(self._take, _GAPS))

    def _take_field(self) -> bool:
        for start, value, end in _FIELDS:
            if values := self._values(f"{start}({value}){end}"):
                group = self._group_for(values, enclosed=True)
                if group == "level":
                    return self._take(rf"{start} *(?P<level>\w+) *{end}")
                return self._take(f"{start}{f'(?P<{group}>{value})' if group else value}{end}")
        if (keys := self._values(r"(\w+)=")) and len(set(keys)) == 1 and self._values(rf'({keys[0]}=[^\s"]*) '):
            group = "user" if _USER_KEY.fullmatch(keys[0]) else "customer" if _CUSTOMER_KEY.fullmatch(keys[0]) else ""
            group = self._free(group) or self._group_for(self._values(r"\w+=(\S*)"), enclosed=False)
            return self._take(rf"{keys[0]}={rf'(?P<{group}>\S*)' if group else r'\S*'}")
        # Any other field must be told from the message's first word: by what it says, or by what follows it.
        for value, end in [
            (r"\w+", r"\b"),
            (r"[^\s|]*", r" *\|"),
            (r"[^\t]*", r"\t"),
            (r"[^;\s]*", ";"),
            (r"\S+", " +- "),
            (r"[^\s:]+", ":"),
            (r"\S+", " "),
        ]:
            if values := self._values(f"({value}){end}"):
                group = self._group_for(values, enclosed=end not in (r"\b", ":", " "))
                if (end == r"\b" and group != "level") or (
                    end in (":", " ") and not group and not all(map(str.isdigit, values))
                ):
                    continue
                return self._take(f"(?P<{group}>{value})" if group else value)
        return False

    def _group_for(self, values: list[str], enclosed: bool) -> str:
        """A field that could be a person's name is either the user or not captured."""
        texts = [value.strip() for value in values if value.strip() not in ("", "-")]

        def most(pattern: str | re.Pattern[str]) -> bool:
            return sum(bool(re.fullmatch(pattern, text)) for text in texts) > 0.8 * len(texts)

        if most(_LEVEL):
            return self._free("level")
        if most(r"[a-zA-Z][\w$]*(\.[\w$]+){2,}|[a-z]\w*\.[A-Z][\w$]*|[A-Z]\w+[a-z][A-Z]\w+"):
            return self._free("logger")
        if (
            enclosed
            and texts
            and most(r"[\w.@'\\ -]+")
            and sum(bool(_THREAD.match(text)) for text in texts) < len(texts) / 2
        ):
            if self._free("user"):
                self._notes.append("Check the group `user`: it is a guess that this field names the person.")
            return self._free("user")
        return self._free("logger") if most(r"[\w$]+(\.[\w$]+)+") and "<user>" in self._pattern else ""

    def _free(self, group: str) -> str:
        return "" if f"<{group}>" in self._pattern else group

    def _values(self, pattern: str) -> list[str]:
        """The first group in each line, if nearly all lines go on with the pattern."""
        found = [match[1] for match in map(re.compile(pattern).match, self._rests) if match]
        return found if len(found) >= 0.998 * len(self._rests) else []

    def _take(self, pattern: str) -> bool:
        if not self._values(f"({pattern})"):
            return False
        self._rests = [match.string[match.end() :] for match in map(re.compile(pattern).match, self._rests) if match]
        self._pattern += pattern
        return True
