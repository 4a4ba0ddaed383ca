"""django-helpdesk, set up from the files that the tutorial shows."""

import re
import sys

from tests.project import REPOSITORY

TUTORIAL = REPOSITORY / "docs/tutorial.md"


def install(project):
    """Write each block that begins with a comment naming a file, and make the database."""
    for name, content in re.findall(r"```\w+\n# (\w+\.(?:py|toml))\n(.*?)```", TUTORIAL.read_text(), re.DOTALL):
        project.write(name, content)
    project.env |= {"DJANGO_SETTINGS_MODULE": "settings"}
    done = project.call(sys.executable, "prepare.py")
    assert done.returncode == 0, done.stderr
