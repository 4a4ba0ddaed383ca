import pytest

from footfall_analyzer.useragents import describe_user_agent

WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f"Mozilla/5.0 (Windows NT 10.0) {WEBKIT} Chrome/131.0.0.0 Safari/537.36 Edg/131.0.1.2",
            "Edge|131|Windows|false",
        ),
        (
            f"Mozilla/5.0 (Linux; Android 9; CUBOT X19) {WEBKIT} Chrome/90.0.1.1 Mobile",
            "Chrome Mobile|90|Android|false",
        ),
        ("Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)", "Googlebot|2|Other|true"),
        ("\udcff" + "?" * 1_000_000, "Other||Other|false"),
        ("-", "|||"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_user_agent_becomes_browser_version_and_system(text, expected):
    described = describe_user_agent(text)
    assert "|".join(described.get(key, "") for key in ("browser", "browser_version", "os", "bot")) == expected
