"""A page's address. It holds all that the page shows, so a link is enough to share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, quote, urlencode

from footfall_agent.errors import UsageError
from footfall_analyzer.questions import Request

PARAMETER = "p."
ALL_TIME = "all"
DEFAULT_SINCE = "27d"

_PICKED = ("since", "until", "customer", "group", "timezone")
_MAX_FIELDS = 2_000

type Value = str | int | Sequence[str] | None


@dataclass(frozen=True, slots=True)
class Address:
    path: str
    query: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, path: str, query: str) -> Self:
        try:
            return cls(path, tuple(parse_qsl(query, keep_blank_values=True, max_num_fields=_MAX_FIELDS)))
        except ValueError:
            raise UsageError(f"a request can have at most {_MAX_FIELDS:,} fields") from None

    @classmethod
    def of(cls, path: str, request: Request) -> Address:
        return cls(path).changed(
            **{PARAMETER + name: value for name, value in request.parameters.items()},
            since=request.since or ALL_TIME,
            until=request.until or None,
            customer=request.customers,
            group=request.groups,
            **{name: getattr(request, name) or None for name in ("by", "compare", "measure", "timezone")},
        )

    def __str__(self) -> str:
        return f"{self.path}?{urlencode(self.query)}" if self.query else self.path

    def get(self, name: str, default: str = "") -> str:
        return next((value for key, value in reversed(self.query) if key == name), default)

    def all(self, name: str) -> tuple[str, ...]:
        return tuple(value for key, value in self.query if key == name and value)

    def number(self, name: str, default: int = 0) -> int:
        text = self.get(name)
        return int(text) if text.isdecimal() and len(text) < 10 else default

    def changed(self, /, **values: Value) -> Address:
        """None takes a name out."""
        pairs = [pair for pair in self.query if pair[0] not in values]
        for name, value in values.items():
            pairs += [(name, str(each)) for each in ([value] if isinstance(value, str | int) else value or ())]
        return Address(self.path, tuple(pairs))

    def at(self, path: str) -> Address:
        return Address(path, self.query)

    def to(self, path: str, /, **values: Value) -> Address:
        """Another page, for the same period and customers."""
        return Address(path, tuple(pair for pair in self.query if pair[0] in _PICKED)).changed(**values)

    @property
    def since(self) -> str:
        since = self.get("since", "" if self.get("until") else DEFAULT_SINCE)
        return "" if since == ALL_TIME else since

    @property
    def parameters(self) -> dict[str, str]:
        return {key.removeprefix(PARAMETER): value for key, value in self.query if key.startswith(PARAMETER)}

    def comparison(self, default: str = "none") -> str:
        compare = self.get("compare") or default
        return "" if compare == "none" or (compare == "previous" and not self.since) else compare

    def request(self, question: str) -> Request:
        return Request(
            question,
            {name: value for name, value in self.parameters.items() if value},  # An empty field means the default.
            self.all("customer"),
            self.all("group"),
            self.since,
            self.get("until"),
            self.get("by"),
            self.comparison(),
            self.get("measure"),
            self.get("timezone"),
        )


def path_of(folder: str, name: str) -> str:
    return f"{folder}/{quote(name, safe='')}"
