import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footfall_analyzer.logs.config import log_named
from footfall_analyzer.logs.parsing import Parser
from footfall_analyzer.logs.pieces import Cutter, Source
from footfall_analyzer.logs.tally import Tally
from tests.analyzer.logs.folder import Logs, line, opens


def test_each_damaged_record_costs_only_itself_and_is_placed(logs):
    records = [
        "a stray line\n" + opens(1),
        line("opened tab 2", "25:00:00"),
        line("opened tab 3", "09:61:00"),
        line("opened tab 4", user="Ren\udce9"),
        line("opened tab 5" + "0" * 5_000_000) + "Caused by: a.Giant\n",
        opens(6),
    ]
    logs.write("app.log", "".join(records).encode(errors="surrogateescape"))
    (report,) = logs.ingest()
    assert (report.problem, report.tally.records, report.tally.rejected) == ("", 2, 5)
    assert logs.rows("origin") == ["logs/acme/app.log:2", "logs/acme/app.log:8"]
    assert logs.losses() == [
        ("logs/acme/app.log:1", "not in the log's format", 1),
        ("logs/acme/app.log:3", "unreadable timestamp", 2),
        ("logs/acme/app.log:5", "not in the log's encoding", 1),
        ("logs/acme/app.log:6", "longer than 1 MiB", 1),
    ]


def test_a_change_of_format_in_the_middle_is_noticed(logs):
    logs.write("app.log", opens(1) + "02/03/2026 kim opened tab 2\n" * 100_000 + opens(3))
    assert logs.tabs() == [1, 3]
    assert logs.losses() == [("logs/acme/app.log:1002", "not in the log's format", 99_000)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (opens(1).encode("utf-16"), "UTF-16"),
        (opens(1).encode("utf-16-be"), "UTF-16"),
        (opens(1, 2, 3).replace("\n", "\r"), "CR alone"),
        (b"PK\x03\x04 an archive", "archive"),
        (bytes(range(128, 256)) * 9, "encoding"),
        ("02/03/2026 kim opened tab 2\n", "no line matches"),
        (line("a", day="02/03/2026"), "check `timestamp`"),
        (b"\x1f\x8b" + b"broken" * 9, "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_file_that_cannot_be_used_is_named_with_its_cause_on_every_run(logs, content, cause):
    logs.write("bad.log", content)
    logs.write("good.log", opens(7))
    for _ in range(2):
        bad, good = logs.ingest()
        assert cause in bad.problem
        assert not good.problem
    assert logs.rows("attributes['tab']") == ["7"]


def test_empty_files_and_a_half_written_first_line_are_no_problem(logs):
    for name, content in [("a", ""), ("b", "\n\n"), ("c", bytes(100)), ("d", opens(1)[:15]), ("e", "\ufeff")]:
        logs.write(name, content)
    assert [report.problem for report in logs.ingest()] == [""] * 5


def test_colour_codes_and_padding_make_no_difference(logs):
    logs.write("app.log", opens(1) + f"\x1b[1;32m{line('opened tab 2', user='kim   ').rstrip()}\x1b[0m\r\n")
    assert logs.tabs() == [1, 2]
    assert logs.rows("uniqExact(user)") == [1]


def test_a_compressed_file_that_is_cut_short_gives_its_whole_lines_and_the_rest_later(logs):
    data = gzip.compress(opens(*range(3000)).encode())
    logs.write("app.log.gz", data[: len(data) // 2])
    assert "cut short" in logs.ingest()[0].problem
    tabs = logs.tabs()
    assert tabs == list(range(len(tabs))) != []
    logs.write("app.log.gz", data)
    assert logs.tabs() == list(range(3000))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "shift_jis"])
def test_a_named_encoding_is_read_as_it_grows(logs, encoding):
    logs.configure(more=f"encoding = '{encoding}'")
    data = (line("opened tab 1", user="上") + opens(2)).replace("\n", "\r\n").encode(encoding)
    logs.write("app.log", data[:-21])
    logs.ingest()
    logs.write("app.log", data)
    assert (logs.tabs(), logs.losses()) == ([1, 2], [])


fragments = st.sampled_from(
    [opens(1), line("x"), "Caused by: a.B\n", "\tat é\n", "\n", "\0\0", "\r\n", "\udcff\n", "2026"]
)


@settings(max_examples=40)
@given(st.lists(fragments, min_size=5, max_size=30), st.integers(1, 200))
def test_the_result_is_the_same_wherever_the_blocks_end(shared_store, tmp_path_factory, parts, size):
    logs = Logs(shared_store, tmp_path_factory.mktemp("blocks"))
    logs.configure(more="max_lines = 3")
    log = log_named(logs.config, logs.name)
    data = "".join(parts).encode(errors="surrogateescape")

    def result(blocks):
        cutter = Cutter(log, Source(1, "", "", []), 1)
        with Parser(shared_store.local, log) as parser:
            lines = parser.new_batch()
            for piece in [*cutter.cut(blocks, at_least=0 if len(blocks) > 1 else len(data) + 1), cutter.rest()]:
                lines.add(piece)
            events, outcomes = parser.parse(lines)
        tally = sum((outcome.tally for outcome in outcomes), Tally())
        losses = {reason: (loss.count, loss.lines) for reason, loss in tally.losses.items()}
        return events.select(["line", "rule", "found"]).to_pylist(), tally.records, tally.skipped, losses

    assert result([data[start : start + size] for start in range(0, len(data), size)]) == result([data])
