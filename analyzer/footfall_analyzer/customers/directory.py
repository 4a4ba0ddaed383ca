"""What the store keeps of footfall.toml, so that it answers alike from a folder that has no such file."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Self

import msgspec

from footfall_agent.errors import UsageError, suggestion
from footfall_analyzer.config import Config
from footfall_analyzer.customers.sections import CUSTOMERS, FEATURES, Feature, renamings
from footfall_analyzer.literals import literal


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    aliases: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    """With every group that holds one of them."""
    bought: tuple[str, ...] = ()
    staff: tuple[int, ...] = ()


class Directory(msgspec.Struct, frozen=True, omit_defaults=True, dict=True):
    """Staff are kept as keyed hashes, like everybody else."""

    customers: dict[str, Entry] = {}
    staff: tuple[int, ...] = ()
    test: tuple[str, ...] = ()
    modules: dict[str, tuple[str, ...]] = {}
    bought_setting: str = ""
    features: tuple[Feature, ...] = ()

    @classmethod
    def from_config(cls, config: Config, person: Callable[[str], int]) -> Self:
        section, features = config.get(CUSTOMERS), config.get(FEATURES)
        customers = {
            name: Entry(each.aliases, _with_parents(each.groups), each.bought, tuple(map(person, each.staff)))
            for name, each in section.known.items()
        }
        aliases = cls(customers).aliases
        test = tuple(aliases.get(name, name) for name in section.test)
        customers = {name: Entry(each.aliases) if name in test else each for name, each in customers.items()}
        return cls(
            customers, tuple(map(person, section.staff)), test, section.modules, section.bought_setting, features
        )

    @cached_property
    def aliases(self) -> Mapping[str, str]:
        return {alias: name for name, entry in self.customers.items() for alias in entry.aliases}

    @cached_property
    def _members(self) -> Mapping[str, list[str]]:
        members = defaultdict(list)
        for name, entry in self.customers.items():
            for group in entry.groups:
                members[group].append(name)
        return dict(members)

    @property
    def groups(self) -> list[str]:
        return sorted(self._members)

    def canonical(self, customer: str) -> str:
        return self.aliases.get(customer, customer)

    def group(self, name: str) -> str:
        """The path of a group, from the path or from an end of it that only one group has."""
        paths = [name] if name in self._members else [path for path in self.groups if path.endswith(f"/{name}")]
        if len(paths) > 1:
            raise UsageError(f"the group {name!r} could be {' or '.join(paths)}")
        if not paths:
            names = [*self.groups, *(path.rpartition("/")[2] for path in self.groups)]
            hint = (
                suggestion(name, list(set(names))) if names else "; groups are set under [customers] in footfall.toml"
            )
            raise UsageError(f"there is no group {name!r}{hint}")
        return paths[0]

    def members(self, group: str) -> list[str]:
        return self._members[group]

    def split(self, group: str) -> dict[str, str]:
        """For each member, the subgroup that it is in. One that is in several is set apart, and so counts once."""
        split = {}
        for name in self.members(group):
            paths = (path.rpartition("/") for path in self.customers[name].groups)
            split[name] = "+".join(last for parent, _, last in paths if parent == group) or group.rpartition("/")[2]
        return split

    def terms(self) -> Mapping[str, str]:
        """Constants and functions, in SQL, for reading the tables that hold names as their sources gave them."""
        modules = [(name, _regex(patterns)) for name, patterns in self.modules.items()]
        return {
            "canonical": f"(c -> {self.canonical_sql('c')})",
            "is_counted": f"((c, p) -> {self.counted_sql('c', 'p')})",
            "feature_of": f"(n -> {_mapped('n', renamings(self.features))})",
            "module_patterns": f"CAST({literal(modules)}, 'Array(Tuple(String, String))')" if modules else "[('', '')]",
            "bought_setting": literal(self.bought_setting),
        }

    def canonical_sql(self, customer: str) -> str:
        return _mapped(customer, self.aliases)

    def counted_sql(self, customer: str, person: str) -> str:
        """A condition on a customer's name as it was stored, and on a person."""

        def names(name: str) -> list[str]:
            return [name, *self.customers.get(name, Entry()).aliases]

        local = [
            (alias, each) for name, entry in self.customers.items() for each in entry.staff for alias in names(name)
        ]
        left_out = {
            customer: [alias for name in self.test for alias in names(name)],
            person: list(self.staff),
            f"({customer}, {person})": local,
        }
        return " AND ".join(f"{what} NOT IN {literal(those)}" for what, those in left_out.items() if those) or "true"


def _with_parents(groups: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({group.rsplit("/", up)[0] for group in groups for up in range(group.count("/") + 1)}))


def _regex(patterns: tuple[str, ...]) -> str:
    return f"^(?:{'|'.join('.*'.join(map(re.escape, pattern.split('*'))) for pattern in patterns)})$"


def _mapped(column: str, names: Mapping[str, str]) -> str:
    return f"transform({column}, {literal(list(names))}, {literal(list(names.values()))})" if names else column
