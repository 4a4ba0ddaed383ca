"""Immutable values. Importing `dataclasses` or `typing` would use up most of the agent's start-up budget."""

from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self, dataclass_transform

    @dataclass_transform(kw_only_default=True, frozen_default=True)
    class Value:
        def replace(self, **changes: object) -> Self: ...

else:

    class Value(SimpleNamespace):
        """Built from keywords and compared by them. A class attribute is a field's default."""

        def __setattr__(self, name, value):
            raise AttributeError(f"a {type(self).__name__} cannot be changed")

        def __hash__(self):
            return hash(frozenset(vars(self).items()))

        def replace(self, **changes):
            return type(self)(**vars(self) | changes)
