import json
import tomllib
import venv

import jsonschema
import pytest

from footfall.schemas import schemas
from footfall.sections import SECTIONS
from footfall_analyzer.config import TABLES
from tests.project import REPOSITORY

APP = """
    raise SystemExit("the application was imported")
    class Card:
        def save(self, force): ...
    def search(query): ...
"""
SITE = """
    import flask
    app = flask.Flask(__name__)
    @app.get("/cards")
    def cards(): ...
    def create():
        @app.route("/nested")
        def nested(): ...
    @app.cli.command()
    def sync(): ...
    def not_an_entry_point(): ...
"""


def test_matches_are_listed_with_file_and_line(project):
    project.write("app.py", APP)
    project.write("pointcuts.toml", '[[pointcut]]\ntarget = "app:**"\n')
    listed = [line.split() for line in project.footfall("check").stdout.splitlines()[1:3]]
    assert listed == [["app:Card.save", "app.py:4"], ["app:search", "app.py:5"]]


def test_problems_in_both_files_are_all_reported(project):
    project.write("app.py", APP)
    project.write("pointcuts.toml", '[[pointcut]]\ntraget = "app:search"\n[[pointcut]]\ntarget = "app:serach"\n')
    project.write("footfall.toml", '[privacy]\nretension = "2y"\n')
    first, second, third, _ = project.footfall("check", status=2).stderr.splitlines()
    assert first == "pointcuts.toml: [[pointcut]] 1: traget: unknown key; did you mean 'target'?"
    assert second.endswith("'app:serach' matches nothing; did you mean 'app:search'?")
    assert third == "footfall.toml: privacy: unknown key 'retension'; did you mean 'retention'?"


def test_no_files_is_a_mistake(project):
    assert "footfall init" in project.footfall("check", status=2).stderr


def test_starter_files_pass_and_are_never_overwritten(project):
    project.footfall("init")
    project.footfall("check")
    project.write("footfall.toml", "# mine")
    project.footfall("init")
    assert (project.root / "footfall.toml").read_text() == "# mine"


def test_init_proposes_entry_points_that_pass_the_check(project):
    project.write("src/shop/__init__.py", "")
    project.write("src/shop/site.py", SITE)
    project.write("src/shop/tasks.py", "@shared_task(bind=True)\ndef mail(self): ...")
    project.write("src/shop/tests/test_site.py", SITE)
    project.footfall("init", "shop")
    written = tomllib.loads((project.root / "pointcuts.toml").read_text())
    assert written["agent"] == {"service": "shop", "presets": ["flask"]}
    assert {each["name"] for each in written["pointcut"]} == {"site.cards", "site.nested", "site.sync", "mail"}
    project.footfall("check")
    assert "did you mean 'shop'" in project.footfall("init", "shopp", status=2).stderr


def test_init_finds_the_views_and_commands_of_a_real_application(project):
    project.footfall("init", "helpdesk")
    targets = {each["target"] for each in tomllib.loads((project.root / "pointcuts.toml").read_text())["pointcut"]}
    assert {"helpdesk.views.staff:view_ticket", "helpdesk.management.commands.get_email:Command.handle"} <= targets
    project.footfall("check")


@pytest.mark.parametrize("name", ["pointcuts", "footfall"])
def test_published_schemas_are_current_and_tell_right_from_wrong(name):
    text = (REPOSITORY / "schemas" / f"{name}.schema.json").read_text()
    assert text == schemas()[f"{name}.schema.json"], "run `make schemas`"
    example = tomllib.loads((REPOSITORY / f"{name}.toml").read_text())
    jsonschema.validate(example, json.loads(text))
    example["pointcut" if name == "pointcuts" else "log"][0]["nmae"] = "x"
    with pytest.raises(jsonschema.ValidationError, match="nmae"):
        jsonschema.validate(example, json.loads(text))


def test_every_table_is_checked():
    assert sorted(section.key for section in SECTIONS) == TABLES


def test_what_consume_would_refuse_is_a_problem(project):
    queue = '[[queue]]\nname = "a"\nurl = "amqp://localhost"\n'
    project.write("footfall.toml", queue * 2)
    assert "2 queues are named 'a'" in project.footfall("check", status=2).stderr
    project.write("footfall.toml", f'{queue}log = "app"')
    assert "there is no log 'app'" in project.footfall("check", status=2).stderr


def test_a_virtual_environment_stands_for_its_interpreter(project):
    venv.create(project.root / "env")
    (packages,) = project.root.glob("env/lib/python*/site-packages")
    (packages / "shop.py").write_text("def search(): ...\n")
    project.write("pointcuts.toml", '[[pointcut]]\ntarget = "shop:search"\n')
    assert "1 matched" in project.footfall("check", "--python", "env").stdout
