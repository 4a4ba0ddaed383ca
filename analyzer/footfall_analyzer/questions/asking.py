"""Answers a request."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec import structs

from footfall_agent.errors import UsageError
from footfall_analyzer.customers import read_directory
from footfall_analyzer.literals import identifier, literal
from footfall_analyzer.questions import compose, sqltext
from footfall_analyzer.questions.answer import Answer, Layout, as_cell, kinds_of
from footfall_analyzer.questions.basis import Subject, basis_of
from footfall_analyzer.questions.comparison import other_scope, side_by_side
from footfall_analyzer.questions.disclosure import check_disclosure
from footfall_analyzer.questions.files import Question
from footfall_analyzer.questions.layout import FOLDED, layout_of
from footfall_analyzer.questions.library import read_catalogue
from footfall_analyzer.questions.parameters import as_typed
from footfall_analyzer.questions.pickers import customers_in
from footfall_analyzer.questions.request import Request
from footfall_analyzer.questions.scope import Scope
from footfall_analyzer.questions.sqltext import nested
from footfall_analyzer.store import Store, StoreError, StoreUnavailable
from footfall_analyzer.store.readonly import read
from footfall_analyzer.workspace import Workspace

MAX_SEPARATE_SEGMENTS = 50


@dataclass(frozen=True, slots=True)
class _Plan:
    question: Question
    body: str
    scopes: tuple[Scope, ...]
    sql: str
    layout: Layout | None = None


def ask(workspace: Workspace, request: Request, draft: Question | None = None) -> Answer:
    """The answer to a request. A `draft` stands in for the request's question, to try one that is not saved."""
    store = workspace.store
    plan = _plan(workspace, request, draft)
    question = plan.question
    with _blaming(question, request, store):
        result = read(store, plan.sql)
    if not question.built_in:
        check_disclosure(store, question, plan.body, plan.scopes, result)
    kinds = kinds_of(result)
    numbers = [name for name, kind in zip(result.columns, kinds, strict=True) if kind == "number"]
    folded = sum(row[FOLDED] or 0 for row in result.records()) if FOLDED in numbers else 0
    subject = Subject(question, compose.values_of(question, request.parameters), plan.body)
    given = {name: as_typed(value) for name, value in compose.with_defaults(question, request.parameters).items()}
    return Answer(
        request=structs.replace(request, parameters=given),
        title=question.titled(given),
        columns=result.columns,
        kinds=kinds,
        rows=tuple(tuple(map(as_cell, row)) for row in result.rows),
        layout=plan.layout
        or layout_of(question, request.measure, plan.scopes[0].split_column, result.columns, numbers),
        basis=basis_of(store, subject, plan.scopes[0], int(folded)),
        sql=plan.sql,
        compared_with=basis_of(store, subject, plan.scopes[1]) if request.compare else None,
    )


def sql_for(workspace: Workspace, request: Request, draft: Question | None = None) -> str:
    """The query that `ask` would run. It gives the same rows in `footfall sql`."""
    return _plan(workspace, request, draft).sql


def _plan(workspace: Workspace, request: Request, draft: Question | None) -> _Plan:
    store, catalogue = workspace.store, read_catalogue(workspace.config)
    question = draft or catalogue[request.question]
    catalogue.check_uses(question)
    body = compose.body(question, request.parameters, catalogue)
    # Two customers have no row in common if rows are per customer.
    default_split = "" if "=" in request.compare or request.compare == "all" else question.by
    scope = Scope.of(request, workspace.config, read_directory(store), default_split)
    segmented = "segment" in sqltext.words(question.sql)
    sql = _split(store, body, scope, segmented)
    if not request.compare:
        return _Plan(question, body, (scope,), sql)
    sides = scope, other_scope(scope, request.compare)
    with _blaming(question, request, store):
        types = {name: kind for name, kind, *_ in read(store, f"DESCRIBE {nested(sql)}").rows}
    numbers = [name for name, kind in types.items() if re.match(r"(\w+\()*(U?Int\d|Float|Decimal|Nothing)", kind)]
    layout = layout_of(question, request.measure, scope.split_column, list(types), numbers)
    values = compose.values_of(question, request.parameters)
    unit = next((str(values[name]) for name, each in question.parameters.items() if each.type == "period"), "day")
    queries = sql, _split(store, body, sides[1], segmented)
    return _Plan(question, body, sides, *side_by_side(sides, queries, layout, unit, FOLDED in numbers))


def _split(store: Store, body: str, scope: Scope, segmented: bool) -> str:
    """A question that groups by `segment` is split in one pass. Any other is asked once for each segment."""
    if not scope.by:
        return compose.scoped(body, scope, "* EXCEPT (segment)")
    column = identifier(scope.split_column)
    others = f"* EXCEPT (segment, {column})"
    if segmented:
        return compose.scoped(body, scope, f"segment AS {column}, {others}")
    segments = defaultdict(list)
    for customer in customers_in(store, scope) or [""]:
        segments[scope.segment_of(customer)].append(customer)
    if len(segments) > MAX_SEPARATE_SEGMENTS:
        raise UsageError(
            f"a question that does not group by `segment` can be split {MAX_SEPARATE_SEGMENTS} ways, and this split has"
            f" {len(segments):,}: add `segment` to its SELECT and GROUP BY, or choose fewer customers"
        )
    parts = (
        f"SELECT {literal(name)} AS segment, rowNumberInAllBlocks() AS place_in_segment, * FROM "
        + nested(compose.scoped(body, scope.narrowed_to(customers), others))
        for name, customers in segments.items()
    )
    union = nested("\nUNION ALL\n".join(parts))
    order = "segment, place_in_segment"
    return f"SELECT segment AS {column}, * EXCEPT ({order}) FROM {union}\nORDER BY {order}"


@contextmanager
def _blaming(question: Question, request: Request, store: Store) -> Iterator[None]:
    """Put a failure down to the question's file."""
    try:
        yield
    except StoreUnavailable as error:
        raise StoreUnavailable(f"{question.name}: {error}") from None
    except (StoreError, UsageError) as error:
        problem = str(error)
        try:  # Alone, the query has the file's line numbers.
            read(store, f"EXPLAIN AST {compose.own_sql(question, request.parameters)}")
        except UsageError as syntax_error:
            problem = re.sub(r"failed at position \d+ ", "at ", str(syntax_error))
        except StoreError:
            pass
        raise UsageError(f"{question.name if question.built_in else question.path}: {problem}") from None
