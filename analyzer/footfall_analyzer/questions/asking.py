"""Answers a request."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from msgspec import json, structs

from footfall_agent.errors import UsageError
from footfall_analyzer import summaries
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
from footfall_analyzer.questions.scope import ANSWERS, Scope
from footfall_analyzer.questions.sqltext import nested
from footfall_analyzer.store import Store, StoreError, StoreUnavailable
from footfall_analyzer.store.readonly import read
from footfall_analyzer.workspace import Workspace

MAX_SEPARATE_SEGMENTS = 50
_NUMBER = re.compile(r"(LowCardinality\(|Nullable\()*(U?Int\d|Float|Decimal|Nothing)")


@dataclass(frozen=True, slots=True)
class _Asked:
    """A request once it is checked. A comparison has two scopes."""

    request: Request
    subject: Subject
    scopes: tuple[Scope, ...]


def ask(workspace: Workspace, request: Request, draft: Question | None = None) -> Answer:
    """The answer to a request. A `draft` stands in for the request's question, to try one that is not saved."""
    store, plain = workspace.store, _checked(workspace, request, draft)
    timezone = plain.scopes[0].period.zone.key
    cover = summaries.cover(store, timezone)
    answer = _answer(workspace, replace(plain, scopes=tuple(replace(scope, cover=cover) for scope in plain.scopes)))
    if not cover.stamps:
        return answer
    if not summaries.are_stored(store, timezone, cover):
        return _answer(workspace, plain)
    # Summaries come and go, so the SQL that is shown reads the events.
    return structs.replace(answer, sql=_query(store, plain)[0])


def sql_for(workspace: Workspace, request: Request, draft: Question | None = None) -> str:
    """A query that gives the answer's rows in `footfall sql`."""
    return _query(workspace.store, _checked(workspace, request, draft))[0]


def prepare(workspace: Workspace) -> int:
    """Summarise the months and days that are due, which makes answers faster. It is cheap when there are none."""
    try:
        return summaries.summarise(workspace.store, workspace.config.get(ANSWERS).timezone)
    except StoreError:  # A full disk, or an account that may only read. The answers are the same without.
        return 0


def columns_of(store: Store, sql: str) -> tuple[list[str], list[str]]:
    """A query's columns, and those of them that hold numbers, without running it."""
    types = {name: kind for name, kind, *_ in read(store, f"DESCRIBE {nested(sql)}").rows}
    return list(types), [name for name, kind in types.items() if _NUMBER.match(kind)]


def _checked(workspace: Workspace, request: Request, draft: Question | None) -> _Asked:
    try:
        json.encode(request)
    except UnicodeEncodeError as error:
        raise UsageError(f"{error.object!a} is not UTF-8 text") from None
    catalogue = read_catalogue(workspace.config)
    question = draft or catalogue[request.question]
    catalogue.check_uses(question)
    given = {name: as_typed(value) for name, value in compose.with_defaults(question, request.parameters).items()}
    subject = Subject(question, compose.values_of(question, given), compose.body(question, given, catalogue))
    # Split by customer, two sets of customers would have no row in common.
    default_split = "" if "=" in request.compare or request.compare == "all" else question.by
    scope = Scope.of(request, workspace.config, read_directory(workspace.store), default_split)
    scopes = (scope, other_scope(scope, request.compare)) if request.compare else (scope,)
    return _Asked(structs.replace(request, parameters=given), subject, scopes)


def _answer(workspace: Workspace, asked: _Asked) -> Answer:
    store, request, subject, question = workspace.store, asked.request, asked.subject, asked.subject.question
    scope, *other = asked.scopes
    sql, layout = _query(store, asked)
    with _blaming(question, request, store):
        result = read(store, sql)
    if not question.built_in:
        check_disclosure(store, question, subject.body, asked.scopes, result)
    kinds = kinds_of(result)
    numbers = [name for name, kind in zip(result.columns, kinds, strict=True) if kind == "number"]
    folded = sum(row[result.columns.index(FOLDED)] or 0 for row in result.rows) if FOLDED in numbers else 0
    return Answer(
        request=request,
        title=question.titled(request.parameters),
        columns=result.columns,
        kinds=kinds,
        rows=tuple(tuple(map(as_cell, row)) for row in result.rows),
        layout=layout or layout_of(question, request.measure, scope.split_column, result.columns, numbers),
        basis=basis_of(workspace, subject, scope, int(folded)),
        sql=sql,
        compared_with=basis_of(workspace, subject, other[0]) if other else None,
    )


def _query(store: Store, asked: _Asked) -> tuple[str, Layout | None]:
    """The SQL, and its layout if that had to be known first."""
    question = asked.subject.question
    segmented = "segment" in sqltext.words(question.sql)
    sql, *other = (_split(store, asked.subject.body, scope, segmented) for scope in asked.scopes)
    if not other:
        return sql, None
    with _blaming(question, asked.request, store):
        columns, numbers = columns_of(store, sql)
    first, second = asked.scopes
    layout = layout_of(question, asked.request.measure, first.split_column, columns, numbers)
    unit = [*asked.subject.named("period"), "day"][0]
    return side_by_side((first, second), (sql, other[0]), layout, unit, FOLDED in numbers)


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
