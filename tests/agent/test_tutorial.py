"""django-helpdesk from PyPI, unchanged, under gunicorn: the tutorial's visits give exactly the tutorial's figures."""

import re
import sys

from tests.agent import helpdesk
from tests.agent.servers import gunicorn, serving


def test_adoption_of_an_unchanged_helpdesk(project):
    helpdesk.install(project)
    with serving(project, gunicorn("django.core.wsgi:get_wsgi_application()")) as browser:
        done = project.call(sys.executable, "visit.py", browser().base_url.port)
        assert done.returncode == 0, done.stderr

    table = re.findall(r"^\| `(.+)` \| (\d+) \| (\d+) \| (\d+) \|$", helpdesk.TUTORIAL.read_text(), re.MULTILINE)
    rows = project.ask("adoption")["rows"]
    assert {(row["feature"], row["customers"], row["users"], row["calls"]) for row in rows} == {
        (feature, *map(int, figures)) for feature, *figures in table
    }
    assert [row["feature"] for row in project.ask("unused")["rows"]] == ["ticket.merge"]
    assert project.sql("SELECT DISTINCT attributes['browser'] FROM events WHERE name LIKE 'GET%'") == [("Firefox",)]
    assert project.sql("SELECT count() FROM losses") == [(0,)]
    assert not project.holds("annika")
