import json
import logging

import pytest
import structlog

from footfall_agent.errors import UsageError
from footfall_analyzer.logs.config import formats, log_named
from footfall_analyzer.logs.queued import store_lines
from tests.analyzer.logs.folder import line, opens

ANY = "[[log.event]]\nname = 'any'\npattern = '(?P<text>.*)'\n"
TABS = {"text": "opened tab 7", "level": "INFO"}
FIREFOX = {"browser": "Firefox", "browser_version": "140", "os": "Linux", "bot": "false"}
CURL = {"browser": "curl", "browser_version": "8", "os": "Other", "bot": "false"}
EXPECTED = {
    "apache": {"text": "GET /cards?page=2", "method": "GET", "path": "/cards", "status": "200", **FIREFOX},
    "nginx": {"text": "POST /search?q=vpn", "method": "POST", "path": "/search", "status": "200", **CURL},
    "json": TABS | {"level": "info"},
    "log4j": TABS | {"logger": "com.example.Tabs"},
    "logback": TABS | {"logger": "c.e.Tabs"},
    "spring-boot": TABS | {"logger": "c.e.Tabs"},
    "python": TABS | {"logger": "helpdesk.tabs"},
    **{name: {"text": "opened tab 7", "logger": "helpdesk"} for name in ("syslog", "rsyslog", "syslog-5424")},
}


@pytest.mark.parametrize("name", formats())
def test_a_built_in_format_reads_its_sample(logs, name):
    logs.configure(layout=f"format = '{name}'", rules=ANY)
    logs.write("app.log", formats()[name].sample)
    logs.ingest()
    assert logs.rows("attributes, formatDateTime(time, '%m-%d %i:%S')") == [(EXPECTED[name], "03-02 15:02")]


def test_access_logs_without_a_user_or_with_quotes_in_the_request(logs):
    logs.configure(
        layout="format = 'apache'",
        rules=r"""[[log.event]]
        name = 'failed'
        where = { status = '[45]\d\d' }""",
    )
    start = "2001:db8::1 - - [02/Mar/2026:09:15:02 +0000]"
    logs.write("access.log", f'{start} "GET /a?q=\\"x\\" HTTP/1.1" 404 -\n{start} "-" 408 0\n{start} "GET /" 200 1\n')
    logs.ingest()
    assert logs.rows("user, attributes['status'], attributes['path']") == [("", "404", "/a"), ("", "408", "")]


def test_what_structlog_writes_is_read_with_its_fields_and_its_exception(logs):
    rules = r"""
        [[log.event]]
        name = "search"
        pattern = '^searched "café"$'
        fields = { hits = "result.hits", duration_ms = "took", fuzzy = "fuzzy", missing = "none" }
        [[log.event]]
        name = "failure"
        multiline = true
        pattern = '(?m)^(?P<error>\w+Error)'
    """
    logs.configure(layout="format = 'json'\nfields = { customer = 'tenant' }", rules=rules)
    steps = structlog.processors
    chain = [steps.add_log_level, steps.TimeStamper(), steps.format_exc_info, steps.JSONRenderer()]
    with logs.path("app.log").open("w") as file:
        log = structlog.wrap_logger(
            structlog.PrintLogger(file), chain, structlog.make_filtering_bound_logger(logging.INFO)
        )
        log.info(
            'searched "café"', user=7, tenant="birch", result={"hits": 3}, took=12.5, fuzzy=True, none=None, ip="x"
        )
        file.write('{"event": "cut sho\n')
        log.error("could not save", exc_info=KeyError("kim"))
    logs.ingest()
    assert logs.rows("name, customer, user != '', duration_ms, error, attributes") == [
        ("failure", "acme", 0, None, "KeyError", {"level": "error", "error": "KeyError"}),
        ("search", "birch", 1, 12.5, "", {"level": "info", "hits": "3", "duration_ms": "12.5", "fuzzy": "true"}),
    ]
    assert logs.losses() == [("logs/acme/app.log:2", "not in the log's format", 1)]


def test_every_rule_that_matches_gives_an_event_even_under_one_name(logs):
    rules = "".join(
        f"[[log.event]]\nname = 'x'\n{key}\n" for key in ["pattern = 'tab'", "logger = 'ui.Tabs'", "logger = 'ui'"]
    )
    logs.configure(rules=rules)
    logs.write("app.log", opens(1))
    logs.ingest()
    assert logs.rows("name") == ["x", "x"]


def test_a_rules_groups_override_the_lines_and_identities_are_never_attributes(logs):
    pattern = r"(?P<user>\w*) at (?P<customer>\w+) (?P<level>\w+) (?P<visitor>\w+) (?P<message>\w+) (?P<to>\S+)"
    logs.configure(rules=f"[[log.event]]\nname = 'x'\npattern = '{pattern}'")
    tail = "at birch LOUD guest secret kim@example.com"
    records = [line(f"ali {tail}"), line(f" {tail}", user="ali"), line(f" {tail}", user=""), line(f"guest {tail}")]
    logs.write("app.log", "".join(records))
    logs.ingest()
    first, second, third, fourth = (user for _, user in logs.rows("position, user"))
    assert first == second != third == fourth
    assert logs.rows("DISTINCT customer, attributes") == [
        ("birch", {"logger": "ui.Tabs", "level": "LOUD", "to": "<email>"})
    ]


def test_hundreds_of_rules(logs):
    logs.configure(rules="".join(f"[[log.event]]\nname = 'e{n}'\npattern = 'tåb #{n}$'\n" for n in range(300)))
    logs.write("app.log", "".join(line(f"tåb #{number}") for number in (7, 299, 300)))
    logs.ingest()
    assert logs.rows("name") == ["e299", "e7"]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("logs/{customer}/*.log", ["acme-eu"]),
        ("logs/**/app-{customer}.log*", ["birch.co", "cedar"]),
        ("logs/{customer}-*", ["acme"] * 3),
        ("logs/*/old", [""] * 2),
    ],
)
def test_paths_find_files_and_their_customers(logs, paths, expected):
    logs.configure(paths=paths)
    for tab, name in enumerate(["a[1].log", ".hidden.log", "old/app-birch.co.log", "old/x/app-cedar.log.1"]):
        logs.write(f"acme-eu/{name}", opens(tab))
    logs.ingest()
    assert logs.rows("customer") == expected


def test_padding_makes_no_user_and_no_customer_of_its_own(logs):
    logs.configure(rules="[[log.event]]\nname = 'save'\npattern = 'for <(?P<customer>.*)>'")
    for user, customer in [("kim", "birch"), ("kim  ", "birch  "), ("-    ", "-    "), ("-", "     ")]:
        logs.append("app.log", line(f"saved for <{customer}>", user=user))
    logs.ingest()
    assert logs.rows("customer, count(), uniqExactIf(user, user != '')", where="1 GROUP BY customer") == [
        ("acme", 2, 0),
        ("birch", 2, 1),
    ]


def test_a_customer_who_was_not_selected_is_not_measured(logs):
    logs.configure(rules="[[log.event]]\nname = 'save'\npattern = 'saved(?: for (?P<customer>.+))?'")
    logs.write("app.log", line("saved") + line("saved for birch"))
    logs.ingest(customers=("birch",))
    assert logs.rows("customer") == logs.rows("customer", "measurements FINAL") == ["birch"]


def test_lines_from_a_queue_count_once_for_each_message(logs):
    messages = [("a", opens(1).encode()), ("b", opens(1).rstrip().encode()), ("c", b"junk"), ("d", b"")]
    for batch in (messages, messages[1:]):
        tally = store_lines(logs.store, log_named(logs.config, logs.name), "birch", batch)
    assert (tally.events, tally.rejected) == (1, 1)
    assert logs.rows("source, customer, attributes['tab']") == [("queue", "birch", "1")] * 2
    assert logs.losses() == [("queue:1", "not in the log's format", 1)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"format": "ngnix"}, "did you mean 'nginx'"),
        ({"pattern": "(?P<message>.*)"}, r"needs a group \(\?P<timestamp>"),
        ({"format": "python", "timezone": "Europe/Pariss"}, "did you mean 'Europe/Paris'"),
        ({"format": "python", "encoding": "hex"}, "no encoding 'hex'"),
        ({"format": "python", "timestamp": "yyyy-MM-dd"}, "no day and month"),
        ({"format": "python", "timestamp": "%Y-%m-%d %H:%m"}, "%m twice"),
        ({"format": "nginx", "more": "[[log.event]]\nname = 'x'\nlogger = 'a'"}, "event 'x': the line has no group"),
        ({"format": "nginx", "more": "[[log.event]]\nname = 'x'\npattern = '(?=a)'"}, "event 'x'.* lookahead"),
    ],
)
def test_a_wrong_setting_is_named(logs, settings, message):
    layout = "\n".join(value if key == "more" else f"{key} = {json.dumps(value)}" for key, value in settings.items())
    logs.configure(layout=layout, rules="")
    with pytest.raises(UsageError, match=message):
        logs.ingest()


def test_a_group_that_would_store_a_users_name_is_refused(project):
    rule = "[[log.event]]\nname = 'login'\npattern = 'hello (?P<username>.*)'"
    project.write("footfall.toml", f"[[log]]\nname = 'app'\nformat = 'python'\n{rule}")
    assert "'username' would be stored as it is; name it `user`" in project.footfall("ingest", status=2).stderr
