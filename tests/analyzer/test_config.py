from datetime import timedelta

import pytest

from footfall.sections import SECTIONS
from footfall_agent.errors import UsageError
from footfall_analyzer.config import PRIVACY, duration, read_config


def test_a_file_saved_on_windows_reads_the_same(project):
    path = project.write("footfall.toml", b'\xef\xbb\xbf[privacy]\r\nsafe = ["build"]\r\n')
    assert read_config(path).get(PRIVACY).safe == {"build"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"[privcy]", "unknown table 'privcy'; did you mean 'privacy'?"),
        (b"[privacy]\nsafe = ['caf\xe9']", "line 2 is not UTF-8"),
        (b"[privacy\n", "line 1"),
        pytest.param(b"[privacy]\nretention = " + b"9" * 5000, "not valid TOML", id="endless number"),
        (b"[answers]\ntimezone = 'Europe/Amsterdma'", "did you mean 'Europe/Amsterdam'?"),
        (b"[privacy]\nretention = 30", "privacy.retention: it must be text in quotes"),
        (b"[privacy]\nretention = '0d'", "privacy: '0d' must be a length of time above zero"),
        (b"[privacy]\nretention = 'a year'", "privacy: 'a year' is not a length of time"),
        (b"[customers.known.a]\n[customers.known.b]\ngruops = []", "customers.known.b: unknown key 'gruops'; did you"),
        (b"[customers.modules]\ncards = 1", "customers.modules, one of its values: it must be a list"),
        (b"[[feature]]\nname = 'a'\nprefer = ['agnet']", "feature #1.prefer #1: 'agnet' is not known; did you mean"),
        (b"[[feature]]\nname = ''", "feature #1.name: it must not be empty"),
        (b"[interval]\nname = 'tab'", "double brackets, [[interval]]"),
        (b"[[interval]]\nname = 'a'\nend = 'b'", "interval #1: the key 'start' is missing"),
        (b"[[interval]]\nstrat = 'b'", "interval #1: unknown key 'strat'; did you mean 'start'?"),
    ],
)
def test_a_mistake_is_named_with_its_place(project, content, expected):
    path = project.write("footfall.toml", content)
    with pytest.raises(UsageError, match=f"^{path}") as mistake:
        [read_config(path).get(section) for section in SECTIONS]
    assert expected in str(mistake.value)


def test_lengths_of_time():
    assert duration("1h 30M") == duration("1.5h") == duration("5400s") == timedelta(minutes=90)
    for text in ("", "8", "0s", "-1h", "1 month", "999999y"):
        with pytest.raises(ValueError, match="length of time"):
            duration(text)
