from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footfall_agent.errors import UsageError
from footfall_analyzer.config import Config
from footfall_analyzer.dashboard.builder import MEASURES, Design, Filter, draft_of, save
from footfall_analyzer.questions import Request, ask, read_catalogue
from tests.analyzer.dashboard.shop import MARKUP, RARE

TEXT = st.lists(st.sampled_from([*"/*\\\"'{}\n\r\x00\x7f.", "*/", "../"]) | st.characters(codec="utf-8"), max_size=30)
TEXT = TEXT.map("".join)


def rows(workspace, request=None, **choices):
    return ask(workspace, request or Request("draft", since="27d"), draft_of(Design(**choices))).rows


@pytest.mark.parametrize(
    ("measure", "expected"), list(zip(MEASURES, [7, 2, 24, 3.43, 0, None], strict=True)), ids=list(MEASURES)
)
def test_each_measure(workspace, measure, expected):
    assert rows(workspace, event="search", measure=measure) == ((expected,),)


@pytest.mark.parametrize(
    ("test", "value", "calls"),
    [("is", "parking", 3), ("is not", "vpn", 5), ("contains", "ARK", 3), ("is set", "", 24)],
)
def test_each_filter(workspace, test, value, calls):
    assert rows(workspace, event="search", measure="calls", filters=(Filter("query", test, value),)) == ((calls,),)


def test_filters_add_up_and_can_span_every_feature(workspace):
    filters = Filter("query", "is not set", ""), Filter(MARKUP, "is not set", "")
    assert rows(workspace, split="feature", filters=filters) == (("export", 2),)


@pytest.mark.parametrize(("test", "value"), [("is", RARE), ("is not", RARE), ("contains", "diagnosis")])
def test_a_filter_cannot_tell_a_rare_value_from_one_that_nobody_has(workspace, test, value):
    held, absent = (
        rows(workspace, event="search", measure="calls", filters=(Filter("query", test, each),))
        for each in (value, "never typed")
    )
    assert held == absent


@pytest.mark.parametrize(("over", "by"), list(product(["", "day"], ["", "customer"])))
def test_a_split_folds_rare_values(workspace, over, by):
    found = rows(workspace, Request("draft", by=by), event="search", split="attribute:query", over=over)
    cells = {cell for row in found for cell in row}
    assert RARE not in cells
    assert {"vpn", "(other)"} <= cells


def test_a_value_is_folded_where_a_customer_has_too_few_users_of_it(workspace):
    request = Request("draft", since="27d", by="customer")
    assert ("birch", "(other)", 1, 1) in rows(workspace, request, event="search", split="attribute:query")


def test_names_with_markup_and_quotes_are_matched(workspace):
    filters = (Filter(MARKUP, "is", MARKUP),)
    assert rows(workspace, event=MARKUP, filters=filters, split=f"attribute:{MARKUP}") == ((MARKUP, 0, 3),)


@given(TEXT, TEXT, TEXT, TEXT)
@settings(max_examples=60)
def test_no_text_changes_the_query_or_leaves_the_folder(tmp_path_factory, title, event, attribute, value):
    def design(title, event, attribute, value):
        return Design(
            f"{title}x", event, (Filter(f"a{attribute}", "is", f"v{value}"),), split=f"attribute:a{attribute}"
        )

    config = Config(tmp_path_factory.mktemp("saved") / "footfall.toml")
    name = save(config, design(title, event, attribute, value))
    assert [path for path in config.folder.rglob("*") if path.is_file()] == [
        config.folder / "questions" / f"{name}.sql"
    ]
    question = read_catalogue(config)[name]
    assert question.sql == draft_of(design("", "", "", "")).sql
    assert question.title == f"{title}x"
    assert [each.default for each in question.parameters.values()] == [event, *[f"a{attribute}"] * 2, f"v{value}"]


@pytest.mark.parametrize("title", ["Adoption", "mine", "Faulty", "link"])
def test_no_question_is_replaced_or_hidden(project, title):
    project.write("questions/MINE.sql", '/* title = "Mine" */ SELECT 1')
    project.write("questions/faulty.sql", "no header")
    (project.root / "questions/link.sql").symlink_to(project.root / "elsewhere")
    before = sorted(project.root.rglob("*"))
    with pytest.raises(UsageError, match="already a question"):
        save(Config(project.root / "footfall.toml"), Design(title))
    assert sorted(project.root.rglob("*")) == before


@pytest.mark.parametrize("field", ["count", "over", "split", "chart", "test1"])
def test_only_the_menus_choices_are_accepted(client, field):
    reply = client.post("/builder", data={"title": "x", "filter1": "a", field: "1 FROM events --"})
    assert reply.status_code == 400
    assert "There is no" in reply.text


def test_a_refused_title_keeps_the_form(client):
    reply = client.post("/builder", data={"title": "unused", "event": "export"})
    assert reply.status_code == 400
    assert "choose another title" in reply.text
    assert 'value="export" selected' in reply.text
