"""Sets one answer beside another: for a second period, group or customer."""

from dataclasses import replace
from string import Template

from msgspec import structs

from footfall_agent.errors import UsageError
from footfall_analyzer.literals import identifier, literal
from footfall_analyzer.questions.answer import Layout
from footfall_analyzer.questions.layout import dimensions
from footfall_analyzer.questions.periods import Period
from footfall_analyzer.questions.scope import Scope
from footfall_analyzer.questions.sqltext import nested
from footfall_analyzer.sqlfiles import sql_beside


def other_scope(scope: Scope, compare: str) -> Scope:
    kind, is_named, name = compare.partition("=")
    if is_named and kind in {"customer", "group"}:
        customers = (scope.directory.canonical(name),) if kind == "customer" else ()
        other = replace(scope, customers=customers, groups=() if customers else (scope.directory.group(name),))
    elif compare == "all":
        other = replace(scope, customers=(), groups=())
    elif compare == "previous":
        other = replace(scope, period=scope.period.previous())
    elif ".." in compare:
        since, _, until = compare.partition("..")
        other = replace(scope, period=Period.parse(since, until, scope.period.zone))
    else:
        raise UsageError(
            f"cannot compare with {compare!r}: give previous, SINCE..UNTIL, customer=NAME, group=NAME or all"
        )
    if other == scope:
        raise UsageError(f"both sides of the comparison with {compare!r} are the same")
    return other


def side_by_side(
    sides: tuple[Scope, Scope], queries: tuple[str, str], layout: Layout, unit: str, folded: bool
) -> tuple[str, Layout]:
    """One query for both sides. A row that one side lacks is NULL there, since it may not have been measured."""
    # Where there is no number, what is compared is whether a row is there at all.
    figure, measure = (identifier(layout.measures[0]), layout.measures[0]) if layout.measures else ("1", "listed")
    names = _names(sides, measure)
    keys = [identifier(key) for key in dimensions(layout)]
    rest = [f"{figure} AS figure", *(["folded AS folded_in_side"] if folded else [])]
    moved, order = list(keys), [*keys[: bool(layout.split)], "min((side, place_in_side))"]
    if layout.shape == "series" and layout.keys:
        at = bool(layout.split)
        moved[at], order = _aligned(keys[at], sides, unit), keys
    sql = Template(sql_beside(__file__, "comparison")).substitute(
        keys="".join(f"{key}, " for key in keys).strip(),
        first=identifier(names[0]),
        second=identifier(names[1]),
        folded=",\n    sum(folded_in_side) AS folded" if folded else "",
        first_columns=", ".join([*keys, *rest]),
        second_columns=", ".join([*moved, *rest]),
        first_sql=nested(queries[0]),
        second_sql=nested(queries[1]),
        order=", ".join(order),
    )
    return sql.strip(), structs.replace(layout, measures=names)


def _names(sides: tuple[Scope, Scope], measure: str) -> tuple[str, str]:
    def name(scope: Scope) -> str:
        if sides[0].period != sides[1].period:
            return str(scope.period)
        return ", ".join([*scope.customers, *scope.groups]) or "all"

    first, second = map(name, sides)
    return f"{measure} ({first})", f"{measure} ({second}{', group' * (first == second)})"


def _aligned(key: str, sides: tuple[Scope, Scope], unit: str) -> str:
    """The second period's times, moved so that the two periods start together."""
    first, second = (side.period for side in sides)
    if first == second:
        return key
    if not first.since or not second.since:
        raise UsageError("to compare a series over two periods, give each period a start")
    zone = literal(first.zone.key)
    starts = [f"dateTrunc('{unit}', {literal(since)}, {zone})" for since in (second.since, first.since)]
    return f"dateAdd({unit}, dateDiff('{unit}', {starts[0]}, {starts[1]}), {key})"
