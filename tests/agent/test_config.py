"""Reading pointcuts.toml, its target patterns and its expressions."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footfall_agent import config
from footfall_agent.attributes import MAX_LENGTH, masked
from footfall_agent.expressions import is_secret, parse_expression
from footfall_agent.keys import KEYS
from footfall_agent.targets import parse_target
from tests.project import REPOSITORY

GOOD = '[[pointcut]]\nname = "good"\ntarget = "app:work"\n'


def load(project, content):
    return config.load(str(project.write("pointcuts.toml", content)))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('wehn = "x"', "wehn: unknown key; did you mean 'when'?"),
        ('exclude = "app.work"', "needs a colon"),
        ('exclude = "app:a**"', "** must stand alone"),
        ('exclude = "app:Card+"', "a + goes between"),
        ("sample = 0", "above 0 and at most 1"),
        ("sample = true", "must be a number"),
        ('on = "cal"', "did you mean 'call'?"),
        ('within = "god"', "did you mean 'good'?"),
        ('when = "query.lower()"', "len() is the only call"),
        ('when = "a + 1"', "only parameters"),
        ('when = "a[b]"', "only parameters"),
        ('when = "a.__globals__"', "not allowed"),
        ("when = 'a is 1'", "by == or !="),
        ('when = "a = 1"', "is not an expression"),
        ('capture = { p = "len(new_password)" }', "named like a secret"),
        ("capture = { p = \"form['apiKey']\" }", "named like a secret"),
        ("capture = { p = 3 }", "must be text"),
        ('pseudonymise = ["caller"]', "is not captured"),
        ('advice = "extra.size"', "must name one function"),
        ('rename = "{method"', "braces"),
    ],
)
def test_a_bad_entry_is_named_and_left_out(project, lines, message):
    loaded = load(project, f'{GOOD}[[pointcut]]\ntarget = "app:other"\n{lines}')
    (problem,) = map(str, loaded.problems)
    assert "pointcuts.toml: [[pointcut]] 2: " in problem
    assert message in problem
    assert [pointcut.name for pointcut in loaded.pointcuts] == ["good"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD.encode("utf-16"), "save it again as UTF-8"),
        (b"[[pointcut]\n", "line 1"),
        (b"[pointcut]\ntarget = 'a:b'", "double brackets"),
        (b"[[pointcuts]]", "did you mean 'pointcut'?"),
        (b"[agent]\npresets = ['jango']", "did you mean 'django'?"),
        (b"a = " + b"[" * 5000, "nested"),
        (b"#" * (5 << 20), "larger than 4 MiB"),
    ],
    ids=range(7),
)
def test_a_bad_file_gives_one_problem(project, content, message):
    (problem,) = load(project, content).problems
    assert message in str(problem)


def test_a_file_saved_on_windows_reads_the_same(project):
    assert load(project, GOOD.replace("\n", "\r\n").encode("utf-8-sig")) == load(project, GOOD)


def test_every_preset_is_valid_and_every_key_is_documented(project):
    assert not load(project, f"[agent]\npresets = {list(KEYS['agent']['presets'].choices)}").problems
    manual = (REPOSITORY / "docs/pointcuts.md").read_text()
    assert not [key for keys in KEYS.values() for key in keys if f"`{key}`" not in manual]


PARTS = st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=4)
PATTERNS = st.lists(st.just("**") | st.from_regex(r"\*?([ab]\*?){1,3}|\*", fullmatch=True), min_size=1, max_size=4)


@given(PATTERNS, PARTS)
def test_patterns_match_as_the_equivalent_regular_expression(pattern, parts):
    regex = "".join(r"(\.\w+)*" if part == "**" else r"\." + part.replace("*", r"\w*") for part in pattern)
    expected = bool(re.fullmatch(regex, "." + ".".join(parts)))
    assert parse_target(f"{'.'.join(pattern)}:f").matches(".".join(parts), "f") == expected
    assert parse_target(f"m:{'.'.join(pattern)}").matches("m", ".<locals>.".join(parts)) == expected


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "result", "-1", "'x'", "None", "(1, 'x')", "[]", "[1]", "{1}"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["{} and {}", "{} or {}", "(not {})", "{} < {}", "{} not in {}", "len({})", "({}).real", "({} == {})"]
        ),
        inner,
        inner,
    ),
    max_leaves=8,
)


@given(EXPRESSIONS)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_an_expression_means_what_it_does_in_python(text):
    def outcome(source, prefix):
        try:
            return eval(source, {f"{prefix}a": 1, f"{prefix}b": "x", "result": ()})
        except (TypeError, AttributeError) as error:
            return type(error)

    assert outcome(parse_expression(text).source, "arg_") == outcome(text, "")


@pytest.mark.parametrize("value", [[], [1], (), (1,), {1}])
def test_a_list_or_a_set_equals_only_its_own_kind(value):
    for text in ("a == []", "a == [1]", "a == ()", "a == (1,)", "a == {1}"):
        assert eval(parse_expression(text).source, {"arg_a": value}) == eval(text, {"a": value})


@given(st.text("ab.[]()'=<, \n#0", max_size=12))
def test_any_text_is_an_expression_or_a_clear_error(text):
    try:
        source = parse_expression(text).source
    except ValueError:
        return
    assert compile(source, "", "eval")


def test_secrets_are_known_by_their_words():
    assert all(
        map(is_secret, ["password", "new_password2", "authToken", "API_KEY", "client_secret", "csrftoken", "pwd"])
    )
    assert not any(map(is_secret, ["max_tokens", "tokenizer", "secretary", "key", "keyboard", "passed"]))


@given(st.integers(0, 700), st.sampled_from(["x ", "someone.with.a.long.name@example.org "]))
def test_no_cut_leaves_part_of_an_address(length, filler):
    text = (filler * 700)[:length].rpartition(" ")[0] + " annika@example.org " + "y " * 400
    assert "annika" not in masked(text)[:MAX_LENGTH]
