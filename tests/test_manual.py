"""The manual's configuration is valid, and its links lead somewhere."""

import re
import tomllib

import pytest

from footfall.sections import SECTIONS
from footfall_agent import config as pointcuts
from footfall_agent.keys import KEYS
from footfall_analyzer.config import TABLES, read_config
from tests.manual import PAGES, blocks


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
