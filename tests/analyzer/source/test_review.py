import argparse
import asyncio
import dataclasses
import sys
import types
from pathlib import Path

import pytest

from footfall_agent.config import load
from footfall_agent.spool.chunks import Armed, Chunk, Process
from footfall_analyzer.source.index import Index
from footfall_analyzer.source.outline import outline
from footfall_analyzer.source.review import review
from footfall_analyzer.source.unimported import Unimported

FILES = {
    "shop/__init__.py": "from .cards import *\nfrom .search import find",
    "shop/cards.py": """
        class Card:
            def save(self, force=False): ...
            def _check(self): ...
        class Booking(Card): ...
        class Other:
            def save(self): ...
    """,
    "shop/search.py": """
        import functools
        def find(query, *, exact=False):
            def rank(hit): ...
        lookup = functools.cache(find)
    """,
    "shop/broken.py": "def half(",
    "plugins/incidents.py": """
        import shop as product
        class Middle(product.Booking): ...
        class Incident(Middle):
            def save(self): ...
    """,
}


@pytest.fixture
def reviewed(project):
    for name, text in FILES.items():
        project.write(name, text)

    def reviewed(entry):
        config = load(str(project.write("pointcuts.toml", f"[[pointcut]]\n{entry}")))
        found = review(config, Index([project.root, *filter(lambda entry: "lib" in entry, sys.path)]))
        return [str(match) for _, matches in found.matches for match in matches], [p.message for p in found.problems]

    return reviewed


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('target = "shop.*:*"', ["shop.search:find"]),
        ('target = "shop.**:*.*"\nexclude = "**:*.s*"', ["shop.cards:Card._check", "shop.search:find.<locals>.rank"]),
        ('target = "shop.cards:Card+.save"', ["shop.cards:Card.save", "plugins.incidents:Incident.save"]),
        ('target = ["shop.search:lookup", "cmath:sqrt"]\non = "call"', ["shop.search:lookup", "cmath:sqrt"]),
        (
            'target = "shop.**:**"\nexclude = "shop.search:**"\nwhen = "force"',
            [f"shop.cards:{name}" for name in ("Card.save", "Card._check", "Other.save")],
        ),
    ],
)
def test_what_a_target_matches(reviewed, entry, expected):
    assert reviewed(entry) == (expected, [])


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('target = "shop.cards:Card.sav"', "did you mean 'shop.cards:Card.save'?"),
        ('target = "shop.cards:_check"', "did you mean 'shop.cards:Card._check'?"),
        ('target = "shop.crads:*"', "did you mean 'shop.cards'?"),
        ('target = "shop:find"', "did you mean 'shop.search:find', where it is defined?"),
        ('target = "shop.cards:Booking.save"', "did you mean 'shop.cards:Card.save', where it is defined?"),
        ('target = "shop.broken:half"', "cannot be read: line 1"),
        ('target = "cmath:sqrt"', 'set on = "call"'),
        ('target = "shop.search:find"\nexclude = "**:**"', "leaves out every function"),
        ('target = "shop.search:find"\ncapture = { q = "qeury" }', "not a parameter of shop.search:find; did you mean"),
        ('target = ["shop.search:find", "shop.cards:Card.save"]\nwhen = "exact"', "shop.cards:Card.save does not have"),
        ('target = "shop.search:find"\nadvice = "shop.search:fnd"', "did you mean 'shop.search:find'?"),
    ],
)
def test_what_can_never_work_is_explained(reviewed, entry, expected):
    (problem,) = reviewed(entry)[1]
    assert expected in problem


@pytest.mark.parametrize("module", [argparse, asyncio.tasks, dataclasses])
def test_names_and_parameters_are_those_that_python_compiles(module):
    def functions(code):
        for inner in filter(lambda constant: isinstance(constant, types.CodeType), code.co_consts):
            if inner.co_flags & 1 and not inner.co_name.startswith(("<", "__annotate__")):
                count = inner.co_argcount + inner.co_kwonlyargcount + (inner.co_flags & 12).bit_count()
                yield inner.co_qualname, frozenset(inner.co_varnames[:count])
            yield from functions(inner)

    path = Path(module.__file__)
    listed = {(function.qualname, frozenset(function.parameters)) for function in outline(path).functions}
    assert listed == set(functions(compile(path.read_bytes(), path, "exec")))


def test_features_of_modules_that_were_never_imported_are_added(reviewed, project):
    armed = [
        Armed("", ["shop.**:*"], [], [], "execution"),
        Armed("save", ["shop.cards:Card.save"], [], ["acme"], "execution"),
        Armed("gone", ["shop.removed:feature"], [], [], "execution"),
    ]
    chunk = Chunk(Process(cwd=str(project.root), path=[""], pointcuts=armed), [], b"")
    project.home.mkdir()
    for _ in range(2):
        assert Unimported(project.home).added_to(chunk).process.features == {"shop.search:find": [], "save": ["acme"]}
    project.write("shop/search.py", "def renamed(): ...")
    assert "shop.search:renamed" in Unimported(project.home).added_to(chunk).process.features
