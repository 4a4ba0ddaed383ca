import json
import random
import tomllib

import pytest

from footfall_analyzer.logs.config import formats
from footfall_analyzer.logs.discovery import discover

USERS = ["annika", "bo", "chidi", "dana", "eli", "farah", "goran"]
WORDS = ["printer", "vpn", "password", "reset", "mail", "slow", "jam", "new", "laptop"]
LAYOUTS = {
    "brackets": "2026-03-14 09:15:{n:02},123 INFO  [{user}] ui.Tabs - {message}",
    "pipes": "14.03.2026 09:15:{n:02}|WARN|{user}|{message}",
    "level first": "[INFO] 03/14/2026 9:15:{n:02} AM user={user} {message}",
    "tabs": "17734797{n:02}\t{user}\tINFO\t{message}",
    "month name": "[Sat Mar 14 09:15:{n:02} 2026] [notice] <{user}> {message}",
    "json": json.dumps({"when": "2026-03-14T09:15:@", "userName": "{user}", "action": "{message}"})
    .join("{}")
    .replace("@", "{n:02}Z"),
}


def messages():
    chance = random.Random(1)
    for n in range(60):
        kinds = (
            [f"opened tab {n}"] * 3
            + [f"searched {' '.join(chance.sample(WORDS, n % 4 + 1))}"] * 2
            + ["it's done (50%)"]
        )
        yield {"n": n, "user": chance.choice(USERS), "message": kinds[n % 6]}


def paste(logs, *paths):
    proposal = discover([str(path) for path in paths], 20)
    (logs.root / "footfall.toml").write_text(proposal.toml.replace("[[log]]\n", f"[[log]]\nservice = '{logs.name}'\n"))
    assert not any(report.problem for report in logs.ingest())
    return proposal


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_proposal_works_when_pasted_and_stores_no_name(logs, name):
    text = "".join(LAYOUTS[name].format(**each) + "\n" for each in messages()) + "\tat a.B.c(B.java:1)\n" * (
        name != "json"
    )
    proposal = paste(logs, logs.write(f"{name}.log", text))
    assert proposal.problems == []
    assert [rule["pattern"] for rule in tomllib.loads(proposal.toml)["log"][0]["event"]] == [
        r"^opened tab (?P<tab>\d+)$",
        "^searched .*$",
        r"^it's done \(\d+%\)$".replace(r"\d+", r"(?P<done>\d+)"),
    ]
    assert logs.rows("count(), uniqExact(user), any(toString(toStartOfMinute(time)))") == [
        (60, 7, "2026-03-14 09:15:00")
    ]
    assert not any(user in str(logs.rows("mapValues(attributes)")) + proposal.toml for user in USERS[2:])


@pytest.mark.parametrize("name", formats())
def test_a_built_in_format_is_recognised(tmp_path, name):
    (tmp_path / "app.log").write_text(f"{formats()[name].sample}\n" * 5)
    (table,) = tomllib.loads(discover([str(tmp_path)], 20).toml)["log"]
    assert table["format"] == {"nginx": "apache", "logback": "log4j"}.get(name, name)


def test_folders_become_customers_and_each_format_a_table(logs):
    for customer in ("acme", "birch"):
        logs.write(f"{customer}/access.log.1", formats()["apache"].sample + "\n")
        logs.write(f"{customer}/app-2026-03-02.log", formats()["python"].sample + "\n")
    logs.write("acme/README", "Nothing to see.\n")
    proposal = paste(logs, logs.root / "logs")
    assert [problem.rpartition("/")[2][:7] for problem in proposal.problems] == ["README:"]
    assert logs.rows("name, customer") == [
        (name, who) for name in ("get.cards", "opened.tab") for who in ("acme", "birch")
    ]


def test_a_date_that_could_be_read_two_ways_is_pointed_out(project):
    project.write("app.log", "02/03/2026 09:15:02 INFO started\n")
    done = project.footfall("discover", "app.log")
    assert "could also be %m/%d/%Y" in done.stderr
    assert tomllib.loads(done.stdout)["log"][0]["paths"] == ["app.log*"]


def test_a_user_is_the_same_person_in_quotes_or_before_a_comma(logs):
    forms = ["Successful login: '{}' (basic)", "export by user {}, done", 'locked user="{}"', "greeted user {}"]
    lines = [f"2026-03-14 09:15:02 INFO {form.format(user)}\n" for form in forms for user in [*USERS, "o'brien"]]
    paste(logs, logs.write("app.log", "".join(lines)))
    assert logs.rows("count(), uniqExact(user)") == [(32, 8)]


def test_the_few_users_of_a_small_log_name_no_event(tmp_path):
    visits = [("annika", "/u/annika"), ("chidi", "/u/chidi"), ("admin", "/admin"), ("annika", "/cards")]
    lines = [f'::1 - {user} [02/Mar/2026:09:15:02 +0100] "GET {path} HTTP/1.1" 200 5\n' for user, path in visits]
    (tmp_path / "access.log").write_text("".join(lines))
    (table,) = tomllib.loads(discover([str(tmp_path)], 20).toml)["log"]
    assert [rule["pattern"].removesuffix(r"(?:\?|$)") for rule in table["event"]] == [
        "^GET /u/[^/?]*",
        "^GET /admin",
        "^GET /cards",
    ]


def test_a_unit_does_not_name_the_number_after_it(logs):
    paste(logs, logs.write("app.log", "2026-03-14 09:15:02 INFO answered in 26 seconds: 201 Created\n" * 5))
    assert logs.rows("count(), countIf(mapContains(attributes, 'seconds'))") == [(5, 0)]
