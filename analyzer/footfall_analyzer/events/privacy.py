"""The privacy step, as SQL for the local engine: names become keyed hashes, and addresses are masked."""

import hmac
from collections.abc import Collection
from dataclasses import dataclass

from footfall_agent.masks import MASKS, UNMASKED_ATTRIBUTES
from footfall_analyzer.store import Parameters, Store, StoreError


def keyed_hash(name: str) -> str:
    """SQL for the same 64 bits as footfall_agent.pseudonyms.person gives a name that is not empty."""
    return f"reinterpretAsUInt64(substring(HMAC('sha256', {name}, unhex({{key:String}})), 1, 8))"


def keyed_id(key: bytes, content: bytes) -> int:
    """An id for content that may name people. Without the key, a guess at the names cannot be checked against it."""
    return int.from_bytes(hmac.digest(key, content, "sha256")[:8])


def user_id(person: str) -> str:
    """SQL for the column of that name in `events`, given a person who is not nobody and a column `customer`."""
    return f"cityHash64({person}, cityHash64(customer))"


def pseudonym(person: str) -> str:
    """Likewise for the column `user`."""
    return f"lower(leftPad(hex({user_id(person)}), 16, '0'))"


def masked(text: str) -> str:
    """SQL for the value of an expression with its addresses masked. The search ahead of the patterns is for speed."""
    replaced = f"toValidUTF8({text})"
    for number, (_, mask) in enumerate(MASKS):
        replaced = f"replaceRegexpAll({replaced}, {{mask_{number}:String}}, '{mask}')"
    signs = [
        f"multiSearchAny({text}, ['@', '%40'])",
        f"countSubstrings({text}, '.') > 2",
        f"countSubstrings({text}, ':') > 1",
    ]
    return f"if(greatest({', '.join(signs)}), {replaced}, toValidUTF8({text}))"


MASK_PARAMETERS = {f"mask_{number}": pattern for number, (pattern, _) in enumerate(MASKS)}

_ATTRIBUTES = f"""mapApply(
    (k, v) -> (
        CAST({masked("toLowCardinality(k)")}, 'String'),
        if(has({{safe:Array(String)}}, k), toValidUTF8(v), {masked("v")})
    ),
    mapFilter((k, v) -> k != 'message', CAST(raw.attributes, 'Map(String, String)'))
)"""


@dataclass(frozen=True, slots=True)
class PrivacyStep:
    given: tuple[str, ...]
    already_masked: bool

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._expressions())

    def around(self, select: str) -> str:
        outputs = ", ".join(f"{expression} AS {column}" for column, expression in self._expressions().items())
        return f"SELECT {outputs} FROM (\n{select}\n) AS raw"

    def parameters(self, store: Store, safe: Collection[str]) -> Parameters:
        key = {"key": store.key.hex()} if "user" in self.given else {}
        return {**key, **MASK_PARAMETERS, "safe": sorted(UNMASKED_ATTRIBUTES.union(safe))}

    def without_key(self, error: StoreError, store: Store) -> StoreError:
        return type(error)(str(error).replace(store.key.hex(), "<key>")) if "user" in self.given else error

    def _expressions(self) -> dict[str, str]:
        expressions = {column: f"raw.{column}" for column in self.given}
        if expressions.pop("user", None):
            hashed = keyed_hash("toLowCardinality(raw.user)")
            expressions["person"] = f"CAST(if(raw.user = '', {expressions.get('person', 0)}, {hashed}), 'UInt64')"
        if not self.already_masked:
            expressions["name"] = masked("toLowCardinality(raw.name)")
            if "attributes" in expressions:
                expressions["attributes"] = _ATTRIBUTES
        return expressions
