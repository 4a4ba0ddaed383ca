"""The `[customers]` and `[[feature]]` tables of footfall.toml."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, field

from footfall_agent.errors import suggestion
from footfall_analyzer.config import Name, Section, Table, described, duration, require_at_most

MAX_CUSTOMERS = 20_000
MAX_FEATURES = 100
MAX_GROUP_DEPTH = 8

Source = Literal["agent", "otlp", "queue", "browser", "log"]
SOURCES: tuple[Source, ...] = ("agent", "otlp", "queue", "browser", "log")


class Customer(Table, frozen=True):
    """What is known about one customer."""

    aliases: Annotated[tuple[Name, ...], described("Other names that sources give this customer.")] = ()
    groups: Annotated[tuple[Name, ...], described("Groups as paths, such as region/europe/nordics or plan/gold.")] = ()
    bought: Annotated[tuple[Name, ...], described("The modules that this customer has bought.")] = ()
    staff: Annotated[tuple[Name, ...], described("User names to leave out at this customer only.")] = ()

    def __post_init__(self) -> None:
        for group in self.groups:
            levels = group.split("/")
            if not all(level and level == level.strip() for level in levels):
                raise ValueError(f"the group {group!r} has an empty level, or a space beside a slash")
            if len(levels) > MAX_GROUP_DEPTH:
                raise ValueError(f"the group {group!r} has more than {MAX_GROUP_DEPTH} levels")
            if levels[0] in {"customer", "none"}:
                raise ValueError(f"a group cannot start with {levels[0]!r}, which has a meaning in --by")


class Customers(Table, frozen=True):
    """Customers' other names, groups and modules, and whose use does not count."""

    known: Annotated[dict[Name, Customer], Meta(max_length=MAX_CUSTOMERS), described("Customers by name.")] = field(
        default_factory=dict
    )
    staff: Annotated[tuple[Name, ...], described("User names to leave out at every customer.")] = ()
    test: Annotated[tuple[Name, ...], described("Customers to leave out, such as a sandbox.")] = ()
    modules: Annotated[
        dict[Name, tuple[Name, ...]], described("The features of each module. A * stands for any text.")
    ] = field(default_factory=dict)
    bought_setting: Annotated[str, described("A pulled setting whose values are the modules that were bought.")] = ""

    def __post_init__(self) -> None:
        owners = {name: name for name in self.known}
        for name, customer in self.known.items():
            for alias in customer.aliases:
                if (owner := owners.setdefault(alias, name)) != name:
                    raise ValueError(f"{alias!r} names two customers: {owner!r} and {name!r}")
            for module in sorted(set(customer.bought) - self.modules.keys()):
                hint = suggestion(module, list(self.modules))
                raise ValueError(f"{name!r} has bought {module!r}, which is not under [customers.modules]{hint}")


class Feature(Table, frozen=True):
    """One action that several sources see, or that has several names."""

    name: Annotated[Name, described("What `events` and questions call it.")]
    events: Annotated[tuple[Name, ...], described("Its other names.")] = ()
    prefer: Annotated[tuple[Source, ...], described("Sources, from the one that is believed first.")] = SOURCES
    within: Annotated[str, described("How far apart two sources' times for one action can be.")] = "5s"

    def __post_init__(self) -> None:
        if duration(self.within) > duration("1h"):
            raise ValueError("within can be at most 1h")

    @property
    def names(self) -> list[str]:
        return sorted({self.name, *self.events})

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys([*self.prefer, *SOURCES]))


def renamings(features: Iterable[Feature]) -> dict[str, str]:
    """What `events` calls each of the features' other names."""
    return {name: feature.name for feature in features for name in feature.events}


def _check_features(features: tuple[Feature, ...]) -> None:
    require_at_most(MAX_FEATURES, len(features), "features")
    for name, count in Counter(name for feature in features for name in feature.names).items():
        if count > 1:
            raise ValueError(f"{count} features claim the name {name!r}")


CUSTOMERS = Section("customers", Customers, Customers)
FEATURES: Section[tuple[Feature, ...]] = Section("feature", tuple[Feature, ...], tuple, _check_features)
