"""Target patterns, such as `shop.**:Card+.save`."""

from footfall_agent.values import Value


class Target(Value):
    """With `subclasses`, all but the last part of `qualname` name a class, and the last its method."""

    text: str
    module: tuple[str, ...]
    qualname: tuple[str, ...]
    subclasses: bool

    @property
    def is_literal(self) -> bool:
        return "*" not in self.text

    def matches(self, module: str, qualname: str) -> bool:
        """Whether the pattern names this function. For `Card+.save` that is only `Card.save` itself."""
        return _fits(self.qualname, _parts(qualname)) and self.matches_module(module)

    def matches_module(self, module: str) -> bool:
        return _fits(self.module, module.split("."))

    def matches_class(self, module: str, qualname: str) -> bool:
        """Whether this is the class before the `+`."""
        return _fits(self.qualname[:-1], _parts(qualname)) and self.matches_module(module)

    def matches_method(self, name: str) -> bool:
        """Whether this is the name after the `+`."""
        return _part_fits(self.qualname[-1], name)


def parse_target(text: str) -> Target:
    """Raises ValueError, with a message for the user."""
    module, colon, qualname = (part.strip() for part in text.partition(":"))
    if not colon:
        raise ValueError(f"{text!r} needs a colon between module and function, as in 'shop.cart:Cart.add'")
    owner, plus, method = qualname.rpartition("+.")
    if "+" in owner + method or (plus and "." in method):
        raise ValueError(f"in {text!r}, a + goes between a class and its method, as in 'shop:Card+.save'")
    modules, names = module.split("."), _parts(f"{owner}.{method}" if plus else method)
    # A script's name need not be an identifier.
    for part in [part.replace("-", "_") for part in modules] + names:
        if not part or not f"_{part.replace('*', '')}".isidentifier():
            raise ValueError(f"{text!r} must be dotted names, in which * and ** are the only wildcards")
        if "**" in part and part != "**":
            raise ValueError(f"in {text!r}, ** must stand alone between dots")
    return Target(text=text, module=tuple(modules), qualname=tuple(names), subclasses=bool(plus))


def _parts(qualname: str) -> list[str]:
    """A nested function is `outer.inner`, with or without the `<locals>` that Python puts between them."""
    return qualname.replace(".<locals>", "").split(".")


def _fits(pattern: tuple[str, ...], names: list[str]) -> bool:
    if "**" not in pattern:
        return len(pattern) == len(names) and all(map(_part_fits, pattern, names, strict=True))
    reached = {0}
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _part_fits(part, names[at])}
        if not reached:
            return False
    return len(names) in reached


def _part_fits(pattern: str, name: str) -> bool:
    if "*" not in pattern:
        return pattern == name
    first, *middle, last = pattern.split("*")
    at = len(first)
    for piece in middle:
        if (at := name.find(piece, at)) < 0:
            return False
        at += len(piece)
    return name.startswith(first) and name.endswith(last, at)
