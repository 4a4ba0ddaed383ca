"""Whatever a parser is given, it gives a result that can be used, or a refusal meant for the user.

FOOTFALL_THOROUGH=1 tries fifty times as many examples.
"""

import ast
import json
import os
import re
import struct
import warnings
import zlib
from contextlib import suppress
from dataclasses import fields
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from footfall_agent.errors import FootfallError, UsageError
from footfall_agent.expressions import ARGUMENT, parse_expression
from footfall_agent.spool import layout
from footfall_agent.spool.chunks import Armed, Chunk, Loss, Process
from footfall_agent.spool.layout import END, FIELD, LOSS, SPAN
from footfall_agent.spool.reader import Spool
from footfall_agent.targets import parse_target
from footfall_analyzer.drain import drain, store_chunks
from footfall_analyzer.logs.columns import matches
from footfall_analyzer.logs.patterns import Pattern
from footfall_analyzer.questions.files import Header, parse_question
from footfall_analyzer.questions.parameters import Parameter
from footfall_analyzer.store import Store
from tests.analyzer.logs.folder import Logs

NOW = 1_772_442_000


def examples(count):
    return settings(max_examples=count * (50 if os.environ.get("FOOTFALL_THOROUGH") else 1))


def soup(tokens, most):
    """Text of the words that mean something to a parser, which gets further into it than random letters do."""
    return st.lists(st.sampled_from([*tokens.split(), " ", "\n", "\0"]), max_size=most).map("".join)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("home")) as store:
        yield store


def span(name, number):
    texts = [
        b"7",
        b"acme",
        b"",
        name.encode(),
        b"app.py:1",
        b"1",
        b"who",
        layout.HASHED + b"8",
        layout.USER_AGENT,
        b"a",
    ]
    return SPAN.pack(layout.SPAN_TAG, 1.0, 1.5, number, 0, 9) + FIELD.join(texts) + END


def part(records, **note):
    note = {"service": "shop", "clock": NOW, "since": NOW, "features": {"pay": []}} | note
    preamble = layout.PREAMBLE.pack(layout.PART_MAGIC, layout.VERSION, 2, NOW, 0, 0)
    return preamble + layout.NOTE_TAG + json.dumps(note).encode() + END + records


def drained(store, data):
    folder = Path(layout.create(str(store.home)))
    (folder / f"{os.urandom(8).hex()}.part").write_bytes(data)
    os.utime(*folder.glob("*.part"), (NOW, NOW))
    try:
        with Spool(store.home).draining() as pending:
            for item in pending:
                Chunk.parse(bytes(item.chunk.without_users()))
                list(item.chunk.spans())
        drain(store)
        return not any(folder.glob("*.part"))
    finally:
        for path in folder.iterdir():
            path.unlink()


RECORDS = span("pay", 1) + LOSS.pack(layout.LOSS_TAG, 2.0) + b"incomplete\xffwhy\xffpay" + END
DAMAGE = st.one_of(
    st.binary(max_size=9),
    st.sampled_from([END, END + b"S", END + b"L", END + b"N", FIELD, layout.HASHED, layout.USER_AGENT, b"-1", b"nan"]),
    st.floats().map(struct.Struct("<d").pack),
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "a", "a:b", "\0", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", ""]), inner, max_size=2),
    max_leaves=3,
)


@st.composite
def damaged(draw, data, start=0):
    data = bytearray(data)
    for damage in draw(st.lists(DAMAGE, min_size=1, max_size=3)):
        at = draw(st.sampled_from(range(start, len(data) + 1)))
        data[at : at + draw(st.sampled_from([len(damage), 0, 30]))] = damage
    return bytes(data)


def changes(cls):
    return st.dictionaries(st.sampled_from([field.name for field in fields(cls)]), VALUES, max_size=1)


@examples(15)
@given(damaged(part(RECORDS + b'N{"until":1}' + END), start=layout.DROPS_AT))
def test_a_damaged_part_does_not_block_the_spool(store, data):
    assert drained(store, data)


@examples(15)
@given(changes(Process), changes(Armed))
def test_a_note_with_any_value_does_not_block_the_spool(store, process, armed):
    pointcut = {"name": "pay", "targets": ["a:b"], "excludes": [], "customers": [], "on": "execution"} | armed
    assert drained(store, part(RECORDS, **{"pointcuts": [pointcut], "cwd": str(store.home)} | process))


@examples(15)
@given(damaged(RECORDS))
@example(RECORDS.replace(LOSS.pack(layout.LOSS_TAG, 2.0), LOSS.pack(layout.LOSS_TAG, 1e300)))
def test_damaged_records_cost_only_themselves(store, records):
    name = os.urandom(8).hex()
    assert drained(store, part(span(name, 1) + records + END + span(name, 2)))
    assert store.query("SELECT count() FROM events WHERE name = {name:String}", {"name": name}).rows == [(2,)]


@examples(30)
@given(changes(Process), changes(Loss))
def test_a_chunk_with_any_header_is_refused_or_can_be_stored(store, process, loss):
    sound = {"kind": "dropped", "reason": "why", "feature": "", "id": 1, "time": NOW, "count": 1}
    header = json.dumps({"process": {"features": {"pay": []}} | process, "losses": [sound | loss]}).encode()
    frame = struct.pack("<14sHII", b"footfall chunk", layout.VERSION, zlib.crc32(header), len(header))
    try:
        chunk = Chunk.parse(frame + header)
    except FootfallError:
        return
    assert store_chunks(store, [chunk]) == 0


TARGET_PARTS = st.lists(soup("a b a b é * ** + - 1 <locals> :", 2), min_size=1, max_size=3).map(".".join)


@examples(200)
@given(TARGET_PARTS, TARGET_PARTS)
def test_any_target_is_refused_or_matches_the_name_that_it_spells(module, qualname):
    try:
        target = parse_target(f"{module}:{qualname}")
    except ValueError as error:
        assert repr(f"{module}:{qualname}") in str(error)  # noqa: PT017
        return
    assert target.matches(*(text.strip().replace("*", "x").replace("+", "") for text in (module, qualname)))


OPERANDS = r"a result len ª 1 -1 1e999 1j ... None 'x' b'x' '\d' f'{a}' t'' [] {} (1,) [a] 1if"
OPERATIONS = (
    "{}[{}]|{}.b|({}).__dict__|len({})|len(*{})|{}({})|{} is {}|{} in {}|{} or {}|not {}|-{}|({}:={})|{})+({}"
    "|{} #{}|{},{}|lambda:{}|await {}|{}[{}:]"
)
EXPRESSIONS = st.recursive(
    st.sampled_from(OPERANDS.split()),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(OPERATIONS.split("|")),
        inner,
        inner,
    ),
    max_leaves=4,
)


@examples(200)
@given(EXPRESSIONS)
def test_any_expression_is_refused_or_reads_only_its_parameters(text):
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        try:
            expression = parse_expression(text)
        except ValueError:
            return
        compile(expression.source, "", "eval")
    names = {node.id for node in ast.walk(ast.parse(expression.source)) if isinstance(node, ast.Name)}
    assert names - {"len", "result"} == {ARGUMENT + name for name in expression.parameters}
    assert not shown, "the host would print a warning"


REGEX = r"""
    a b é ß İ . \w \b \s \Z \x00 \n \ ^ $ | [ [^ ] - * + ? {2} {,3} {0} #
    ( ) (?: (?P<x> (?i) (?s) (?m) (?x) (?a) (?-i:
"""
MESSAGES = ["", "a", "b", "ab", "aab b", "B-a", "é", "É a", "ß", "i", "aé.b", " ", "#", "]"]


@examples(100)
@given(soup(REGEX, 6).filter(lambda source: not re.search(r"(\$|\\Z).*\\b|\\b.*\^|(\\b.*){4}", source, re.DOTALL)))
def test_any_pattern_is_refused_or_matches_what_it_does_in_python(source):
    """But for a word boundary outside the anchors, or four at one place, which the engine sees only in ASCII text."""
    try:
        pattern = Pattern(source)
    except ValueError:
        return
    expected = [bool(re.search(source, text)) for text in MESSAGES]
    assert list(matches([pattern.marked(text).encode() for text in MESSAGES], pattern.unicode)) == expected
    assert all(
        any(literal in text for literal in pattern.literals or [""]) for text in MESSAGES if re.search(source, text)
    )


SEPARATORS = st.sampled_from(["-", "/", " ", ".", ":", ",", "", "T", "年", "%%"])
DATES = st.sampled_from([("%Y", "%m", "%d"), ("%d", "%b", "%Y"), ("%B", "%d", "%y"), ("%a", "%Y", "%j")])
CLOCKS = st.sampled_from([("%H", "%M"), ("%H", "%M", "%S"), ("%H", "%M", "%S", "%f"), ("%I", "%M", "%S", "%p")])


@st.composite
def formats(draw):
    first, second = draw(st.permutations([draw(DATES), draw(CLOCKS)]))
    return "".join(draw(SEPARATORS) + directive for directive in first + second).strip()


@examples(10)
@given(
    formats(),
    st.lists(st.datetimes(datetime(1971, 1, 1), datetime(2026, 1, 1)), min_size=5, max_size=5),  # noqa: DTZ001
    soup("0 1 9 2026 60 - : . , + T Z Jan é", 12),
)
def test_a_stamp_in_any_format_means_what_strptime_says_and_junk_costs_only_itself(
    store, tmp_path_factory, format, moments, junk
):
    stamps = [moment.strftime(format) for moment in moments]
    logs = Logs(store, tmp_path_factory.mktemp("logs"))
    layout = f"pattern = '^<(?P<timestamp>.*)> (?P<message>.*)'\ntimestamp = '{format}'"
    logs.configure(layout=layout, rules="[[log.event]]\nname = 'tick'\npattern = 'tick'")
    logs.write("app.log", "".join(f"<{stamp}> tick\n<{junk}> other\n" for stamp in stamps))
    assert logs.times() == [str(datetime.strptime(stamp, format)) for stamp in stamps]  # noqa: DTZ007


SCALARS = "'' 'a' 'list' 'duration' 'integer' '1h' '9999999999d' '\"' '{a}' 1 -1 inf nan true 2026-03-02"
TOML = st.recursive(
    st.sampled_from(SCALARS.split()),
    lambda inner: st.lists(inner, max_size=2).map(lambda items: f"[{', '.join(items)}]"),
    max_leaves=2,
)
KEYS = [*Header.__struct_fields__, *(f"parameters.a.{key}" for key in Parameter.__struct_fields__ * 3)]
KEYS += ["uses.a", "uses.a.question", "uses.a.parameters.a"]


@examples(200)
@given(st.dictionaries(st.sampled_from(KEYS), TOML, max_size=3), soup("SELECT 1 {a} {a:Int8} {b} ; -- /* */ ' ` (", 4))
def test_any_question_file_is_read_or_refused(header, tail):
    lines = "".join(f"{key} = {value}\n" for key, value in ({"title": "'Mine'"} | header).items())
    with suppress(UsageError):
        assert parse_question(f"/*\n{lines}*/ SELECT {tail}", Path("mine.sql")).sql.strip().startswith("SELECT")
