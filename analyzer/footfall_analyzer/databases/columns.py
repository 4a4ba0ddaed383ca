"""Which columns of which tables a query reads, from its text alone: the account that could look does not exist yet."""

from collections import defaultdict
from collections.abc import Iterable

from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.scope import Scope, traverse_scope

from footfall_analyzer.databases.dialects import Dialect
from footfall_analyzer.databases.failures import PullError
from footfall_analyzer.databases.statements import one_select, parsed

type TableName = tuple[str, str]
"""The schema, which may be empty, and the table."""

_SEES_ALIASES = (exp.Order, exp.Group, exp.Having)


def columns_read(queries: Iterable[str], dialect: Dialect) -> dict[TableName, set[str]]:
    """A table that is only counted has no columns."""
    used: defaultdict[TableName, set[str]] = defaultdict(set)
    for sql in queries:
        tree = parsed(one_select(sql, dialect), dialect)
        if dialect.grammar == "postgres":  # The others do not fold the case of a name that is not quoted.
            tree = normalize_identifiers(tree, dialect=dialect.grammar)
        for scope in traverse_scope(tree):
            for table in _tables(scope).values():
                used[table.db, table.name] |= set()
            for table, column in _columns(scope):
                used[table.db, table.name].add(column)
    return dict(used)


def _tables(scope: Scope) -> dict[str, exp.Table]:
    sources = {alias: source for alias, (_, source) in scope.selected_sources.items()}
    return {alias: source for alias, source in sources.items() if isinstance(source, exp.Table) and source.name}


def _columns(scope: Scope) -> Iterable[tuple[exp.Table, str]]:
    tables = _tables(scope)
    for node in scope.walk():
        match node:
            case exp.Star(parent=exp.Select()) if tables and not isinstance(scope.expression.parent, exp.Exists):
                raise PullError("write the columns in place of *")
            case exp.Join() if node.method == "NATURAL" or (node.args.get("using") and len(scope.selected_sources) > 2):
                raise PullError("write the join with ON, and each column with its table")
            case exp.Join():
                yield from ((table, key.name) for key in node.args.get("using") or () for table in tables.values())
            case exp.Column() if table := _owner(node, scope):
                if node.is_star:
                    raise PullError(f"write the columns in place of {node.table}.*")
                yield table, node.name


def _owner(column: exp.Column, scope: Scope) -> exp.Table | None:
    """None for a column of a subquery, and for a name that the query itself gave."""
    if column.table:
        outer: Scope | None = scope
        while outer and column.table not in outer.selected_sources:
            outer = outer.parent
        return _tables(outer).get(column.table) if outer else None
    query = scope.expression
    aliases = {each.alias for each in query.expressions if isinstance(each, exp.Alias)}
    if column.name in aliases and isinstance(column.find_ancestor(*_SEES_ALIASES, exp.Select), _SEES_ALIASES):
        return None
    joined = {key.name for join in query.args.get("joins") or () for key in join.args.get("using") or ()}
    if not (tables := _tables(scope)) or column.name in joined:
        return None
    if len(scope.selected_sources) > 1:
        raise PullError(f"write the column {column.name} with its table, as in {next(iter(tables))}.{column.name}")
    return next(iter(tables.values()))
