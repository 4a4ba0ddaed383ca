import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footfall_analyzer.logs.config import Log, Rule
from footfall_analyzer.logs.parsing import Parser
from footfall_analyzer.logs.patterns import Pattern
from footfall_analyzer.logs.pieces import Piece, Source

ATOMS = ["a", "ab", "é", "k", " ", "-", r"\.", ".", r"\w", r"\W", r"\d", r"\s", r"\S", "[^a]", r"[^\W\d]", r"[\]\-é]"]
ATOMS += ["(?:ab|é-)", "(?i:kÉ)", r"(?a:\w)"]
parts = st.one_of(
    st.builds("(?:{}){}".format, st.sampled_from(ATOMS), st.sampled_from(["", "", "+", "*", "?", "+?", "{2}"])),
    st.sampled_from([*ATOMS, r"\b"]),
)
runs = st.lists(parts, max_size=3).map("".join)
patterns = st.builds(
    "{}{}(?P<x>{}){}{}".format, st.sampled_from(["", "^"]), runs, runs, runs, st.sampled_from(["", "$"])
)
texts = st.lists(st.sampled_from([*"aéÉkK -.1٣_]日\t\u00a0\u212a😀", "ab"]), max_size=6).map("".join)


def found_by_engine(store, sources, messages, header=r"^(?P<timestamp>\d+) (?P<message>.*)$"):
    log = Log(name="x", pattern=header, event=[Rule(name="x", pattern=source) for source in sources])
    with Parser(store.local, log) as parser:
        lines = parser.new_batch()
        lines.add(Piece(Source(1, "", "", []), 0, "".join(f"1772442902 {text}\n" for text in messages).encode()))
        events, _ = parser.parse(lines)
    return {(row["rule"] - 1, row["line"]): row["found"][0] for row in events.to_pylist()}


def found_by_python(sources, messages):
    return {
        (rule, line): found["x"]
        for rule, source in enumerate(sources)
        for line, text in enumerate(messages)
        if (found := re.search(source, text))
    }


@settings(max_examples=25)
@given(st.lists(patterns, min_size=6, max_size=6), st.lists(texts, min_size=30, max_size=30))
def test_a_pattern_means_in_the_engine_what_it_means_in_python(shared_store, sources, messages):
    assert found_by_engine(shared_store, sources, messages) == found_by_python(sources, messages)


def test_boundaries_that_meet_mean_what_they_do_in_python(shared_store):
    sources = [r"(?P<x>(?:\b\w+\b\s*)+)$", r"^(?P<x>(?:\b\w*){2})\b$", r"(?P<x>(?:\b\w*\s*)*)\."]
    messages = ["été", "où ça va là.", "日本 語"]
    assert found_by_engine(shared_store, sources, messages) == found_by_python(sources, messages)


def test_a_header_with_word_boundaries_matches_any_script(shared_store):
    header = r"^(?P<timestamp>\d+) (?P<level>\w+)\b.(?P<message>.*)"
    assert found_by_engine(shared_store, ["(?P<x>.+)"], ["été là", "日本"], header) == {(0, 0): "là"}


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("a(?=b)", "lookahead"),
        ("(?<!a)b", "lookbehind"),
        (r"(a)\1", "backreference"),
        ("a++", "possessive"),
        (r"é$\b", r"\b after $"),
        (r"\b(?P<x>^é)", r"\b after $ or before ^"),
        (r"(?:\b\w*){4}", "more than 3"),
        ("a{2000}", "more than 1000"),
        (r"(?:\w{900}){900}", "too large"),
        ("[[:digit:]]", r"\d for"),
        ("(?<name>a)", "(?P<name>"),
        ("(" * 2000, "not a valid"),
    ],
    ids=lambda value: value[:12],
)
def test_what_the_engine_cannot_run_is_refused_by_name(source, named):
    with pytest.raises(ValueError, match=re.escape(named)):
        Pattern(source)
