"""The manual's examples run, its configuration is valid, and its links lead somewhere."""

import re
import shlex
import sys
import tomllib

import click
import pytest
from click.testing import CliRunner

from footfall.commands import footfall
from footfall.sections import SECTIONS
from footfall_agent import config as pointcuts
from footfall_agent.keys import KEYS
from footfall_analyzer.config import TABLES, read_config
from tests.project import REPOSITORY, Project

PAGES = {path: path.read_text() for path in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]}
# These need no server, broker or application of the reader's. The others' own tests run them.
IN_THE_DEMO = {"ask", "check", "forget", "pull", "questions", "report", "runs", "sql", "status", "store"}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(text):
    lines = [line for block in blocks(text, "sh") for line in block.replace("\\\n", "").splitlines()]
    lines += re.findall(r"^\|.*\| `(footfall ask [^`]*)` \|$", text, re.MULTILINE)
    words = [shlex.split(line.partition(" > ")[0], comments=True) for line in lines if line.startswith("footfall ")]
    return [each[1:] for each in words]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("manual"))
    project.footfall("demo", "--folder", "demo", env=project.env | {"FOOTFALL_HOME": ""})
    return Project(project.root / "demo")


def test_examples_run_in_the_demo_s_folder(demo, monkeypatch):
    monkeypatch.chdir(demo.root)
    for block in blocks(PAGES[REPOSITORY / "docs/sql.md"], "python"):
        demo.call(sys.executable, "-c", block).check_returncode()
    examples = [words for text in PAGES.values() for words in commands(text) if words[0] in IN_THE_DEMO]
    for words in sorted(examples, key=lambda words: words[0] == "forget"):
        done = CliRunner(catch_exceptions=False).invoke(footfall, words, env={"FOOTFALL_HOME": str(demo.home)})
        assert done.exit_code == 0, (words, done.output)
        assert words[0] != "ask" or "(no rows)" not in done.stdout, words
    assert {words[1] for words in examples if words[0] == "ask"} >= {
        path.stem for path in REPOSITORY.glob("analyzer/*/questions/catalogue/*.sql")
    }


def test_every_command_is_documented_and_every_documented_option_exists():
    context = click.Context(footfall)
    for name in footfall.list_commands(context):
        assert any(f"footfall {name}" in text for text in PAGES.values()), name
    for name, *words in (words for text in PAGES.values() for words in commands(text)):
        command = footfall.get_command(context, name)
        command.make_parser(click.Context(command, **command.context_settings)).parse_args(words)


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_configuration_in_the_manual_is_valid(page, project):
    for block in blocks(PAGES[page], "toml"):
        path, tables = project.write("example.toml", block), tomllib.loads(block)
        if tables.keys() <= KEYS.keys():
            assert not pointcuts.load(str(path)).problems
        elif tables.keys() <= set(TABLES) and not block.startswith(("[[log.event]]", "[[database.query]]")):
            for section in SECTIONS:
                read_config(path).get(section)


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", PAGES[page]):
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                name,
                anchor,
            )
