import bz2
import gzip
import lzma
import os
from compression import zstd

import pytest

from footfall_analyzer.logs import ingest
from tests.analyzer.logs.folder import LAYOUT, RULES, line, opens

LONG_BANNER = line("starting " + "x" * 100) * 1000


@pytest.mark.parametrize("codec", [gzip, bz2, lzma, zstd], ids=lambda codec: codec.__name__)
def test_a_file_that_is_compressed_later_counts_once_under_its_new_name(logs, codec):
    logs.write("app.log", opens(1, 1, 2))
    logs.ingest()
    logs.write("app.log", opens(3))
    logs.write("app.log.1", codec.compress(opens(1, 1).encode()) + codec.compress(opens(2, 4).encode()))
    assert logs.tabs() == [1, 1, 2, 3, 4]
    assert logs.rows("origin") == [*(f"logs/acme/app.log.1:{n}" for n in range(1, 5)), "logs/acme/app.log:1"]


def test_growth_is_read_from_the_last_record_on(logs):
    logs.write("app.log", opens(*range(3000)))
    logs.ingest()
    logs.append("app.log", opens(3000))
    (report,) = logs.ingest()
    assert report.tally.records == 2
    assert logs.tabs() == list(range(3001))


def test_a_copy_beside_its_original_counts_once(logs):
    logs.write("b.log", opens(1, 2))
    logs.write("a.log.gz", gzip.compress(opens(1).encode()))
    logs.write("c.log", opens(1, 2))
    assert [report.copy_of for report in logs.ingest()] == ["logs/acme/b.log", "", "logs/acme/b.log"]
    logs.path("b.log").unlink()
    assert logs.tabs() == [1, 2]
    assert logs.rows("origin") == ["logs/acme/c.log:1", "logs/acme/c.log:2"]


def test_a_copy_with_a_byte_order_mark_counts_once(logs):
    logs.write("app.log", opens(1, 2))
    logs.write("saved.log", opens(1, 2, 3).encode("utf-8-sig"))
    logs.write("saved.log.gz", gzip.compress(opens(1, 2).encode("utf-8-sig")))
    assert logs.tabs() == [1, 2, 3]


@pytest.mark.parametrize("count", [3, 3000])
def test_a_copy_with_other_line_ends_counts_once(logs, count):
    text = opens(*range(count)).encode()
    logs.write("unix.log", text)
    logs.ingest()
    logs.write("windows.log", text.replace(b"\n", b"\r\n"))
    logs.write("windows.log.gz", gzip.compress(text.replace(b"\n", b"\r\n")))
    assert logs.tabs() == list(range(count))
    logs.path("unix.log").unlink()
    logs.append("windows.log", opens(count).replace("\n", "\r"))
    assert logs.tabs() == list(range(count + 1))
    logs.append("windows.log", "\n" + opens(count + 1).replace("\n", "\r\n"))
    assert (logs.tabs(), logs.losses()) == (list(range(count + 2)), [])


def test_an_older_copy_of_a_file_that_is_gone_adds_nothing(logs):
    logs.write("app.log", opens(1, 2, 3))
    logs.ingest()
    logs.path("app.log").unlink()
    logs.write("monday.log", opens(1, 2))
    assert logs.tabs() == [1, 2, 3]


def test_identical_files_of_two_customers_both_count(logs):
    logs.write("acme/app.log", opens(1))
    logs.ingest()
    os.link(logs.path("acme/app.log"), logs.path("birch/app.log"))
    logs.ingest()
    assert logs.rows("customer") == ["acme", "birch"]


def test_a_misfiled_log_takes_its_events_to_the_right_customer(logs):
    logs.write("acme/app.log", opens(1))
    logs.ingest()
    logs.path("acme/app.log").rename(logs.path("birch/app.log"))
    logs.ingest()
    assert logs.rows("customer") == ["birch"]


@pytest.mark.parametrize("banner", [opens(9), LONG_BANNER + opens(9)], ids=["short", "longer than the window"])
def test_files_that_were_alike_and_then_part_both_count_in_full(logs, banner):
    logs.write("a.log", banner)
    logs.write("b.log", banner)
    assert logs.tabs() == [9]
    logs.append("a.log", opens(1))
    logs.append("b.log", opens(2, 3))
    assert logs.tabs() == [1, 2, 3, 9, 9]


def test_a_new_file_with_the_same_banner_does_not_replace_one_that_is_gone(logs):
    logs.write("app.log", line("starting") * 100 + opens(1, 2))
    logs.ingest()
    logs.write("app.log", line("starting") * 100 + opens(3))
    assert logs.tabs() == [1, 2, 3]


def test_a_line_that_is_mended_in_place_doubles_nothing(logs):
    logs.write("app.log", opens(1) + line("opened tab 2", "09:00:xx") + opens(3))
    assert logs.tabs() == [1, 3]
    logs.write("app.log", opens(1, 2, 3))
    assert (logs.tabs(), logs.losses()) == ([1, 2, 3], [])


def test_reserved_space_at_the_end_is_not_content(logs):
    logs.write("app.log", opens(1).encode().ljust(4096, b"\0"))
    logs.ingest()
    logs.write("app.log", opens(1, 2).encode().ljust(4096, b"\0"))
    assert logs.tabs() == [1, 2]


def test_a_changed_rule_updates_the_files_that_exist_and_keeps_the_rest(logs):
    logs.write("old.log", opens(1))
    logs.write("new.log", opens(2))
    logs.ingest()
    logs.path("old.log").unlink()
    logs.configure(rules=RULES.replace('"open"', '"tab.open"'))
    logs.ingest()
    assert logs.rows("name, attributes['tab']") == [("open", "1"), ("tab.open", "2")]
    assert logs.rows("feature", "measurements FINAL") == ["failure", "failure", "open", "tab.open"]


def test_renaming_the_log_or_its_customer_doubles_nothing(logs):
    logs.write("app.log", opens(1))
    for name, customer in [(logs.name, "acme"), (logs.name, "acme-corp"), (f"{logs.name}-2", "acme-corp")]:
        logs.configure(name=name, paths="logs/*/*", more=f"customer = '{customer}'")
        logs.ingest()
        assert logs.rows("service, customer") == [(name, customer)]


def test_two_logs_may_read_one_file(logs):
    logs.write("app.log", opens(1))
    logs.configure(rules=f"{RULES}\n[[log]]\nname = '{logs.name}-2'\npaths = 'logs'\n{LAYOUT}{RULES}")
    assert logs.tabs() == logs.tabs() == [1, 1]


def test_setting_the_right_encoding_recovers_the_rejected_lines(logs):
    logs.write("app.log", (opens(1) + line("opened tab 2", user="René")).encode("cp1252"))
    assert logs.tabs() == [1]
    logs.configure(more="encoding = 'cp1252'")
    assert (logs.tabs(), logs.losses()) == ([1, 2], [])


def test_a_selection_stores_its_part_and_a_full_run_the_rest(logs):
    logs.write("acme/app.log", opens(1, 2, 3))
    logs.write("birch/app.log", opens(4))
    nine = 1772442000_000_000
    assert logs.tabs(customers=("acme",), since=nine + 2_000_000, until=nine + 3_000_000) == [2]
    assert logs.tabs(events=("failure",)) == [2]
    assert logs.tabs() == logs.tabs(customers=("birch",), events=("failure",)) == [1, 2, 3, 4]


def test_a_file_that_is_rotated_in_the_middle_of_a_run_counts_once(logs, monkeypatch):
    revise = ingest.revise

    def rotate_once(*arguments):
        monkeypatch.undo()
        logs.path("app.log").rename(logs.path("app.log.1"))
        logs.write("app.log", opens(3))
        revise(*arguments)

    logs.write("app.log", opens(1, 2))
    monkeypatch.setattr(ingest, "revise", rotate_once)
    assert logs.tabs() == [1, 2, 3]


def test_a_rule_that_never_matched_is_measured_over_the_whole_file(logs):
    logs.write("app.log", line("a", "08:00:00") + line("b", "10:00:00"))
    logs.ingest()
    measured = logs.rows("customer, feature, toHour(since), toHour(until)", "measurements FINAL")
    assert measured == [("acme", "failure", 8, 10), ("acme", "open", 8, 10)]
