import os
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footfall_analyzer.logs.zones import in_utc
from tests.analyzer.logs.folder import line

ANY = "[[log.event]]\nname = 'any'"


def stamped(logs, format, zone="UTC"):
    layout = f"pattern = '^(?P<timestamp>[^|]+)\\|'\ntimestamp = {format!r}"
    logs.configure(layout=layout, more=f"timezone = '{zone}'", rules=ANY)


def touch(path, *date):
    os.utime(path, (datetime(*date, tzinfo=UTC).timestamp(),) * 2)


@pytest.mark.parametrize(
    ("format", "stamps"),
    [
        ("%d/%b/%Y:%H:%M:%S %z", {"02/Mar/2026:09:15:02 +0530": "03:45:02", "2/MAR/2026:9:5:2 -0100": "10:05:02"}),
        ("%B %d, %Y %I:%M:%S %p", {"March 2, 2026 12:15:02 AM": "00:15:02", "March 2, 2026 1:15:02 PM": "13:15:02"}),
        ("%F %T.%f", {"2026-03-02 09:15:02.123456789": "09:15:02.123456", "2026-3-2 9:15:02": "09:15:02"}),
        ("%Y%m%d%H%M%S%f", {"20260302091502123": "09:15:02.123000"}),
        ("%H:%M %d.%m.%y", {"09:15 02.03.26": "09:15:00"}),
        ("%Y年%m月%d日 %H時%M分%S秒", {"2026年3月2日 9時15分02秒": "09:15:02"}),
        ("%a %b %e %T %Z %Y", {"Mon Mar  2 09:15:02 GMT 2026": "09:15:02"}),
        ("iso", {"2026-03-02T09:15:02+01:00": "08:15:02", "2026-03-02 09:15:02,5Z": "09:15:02.500000"}),
        ("epoch", {"1772442902": "09:15:02", "1772442902.25": "09:15:02.250000", "1772442902123": "09:15:02.123000"}),
        (["iso", "%s"], {"1772442902123456789": "09:15:02.123456", "2026-03-02T09:15Z": "09:15:00"}),
    ],
    ids=lambda value: "" if isinstance(value, dict) else str(value),
)
def test_stamps_are_read_as_strptime_would(logs, format, stamps):
    stamped(logs, format)
    logs.write("app.log", "".join(f"{stamp}|\n" for stamp in [*stamps, "é" * 99, "0"]))
    assert logs.times() == [f"2026-03-02 {time}" for time in stamps.values()]


def test_the_logs_own_zone_gives_meaning_to_its_abbreviations(logs):
    stamped(logs, "%F %T %Z", "Europe/Paris")
    logs.write("app.log", "2026-07-01 12:00:00 CEST|\n2026-12-01 12:00:00 CET|\n2026-12-01 12:00:00 CST|\n")
    assert logs.times() == ["2026-07-01 10:00:00", "2026-12-01 11:00:00"]


def test_the_repeated_hour_is_told_by_records_that_are_no_events_and_across_runs(logs):
    logs.configure(more="timezone = 'Europe/Paris'")
    steps = [("opened tab 1", "02:10:00"), ("opened tab 2", "02:09:58"), ("a", "02:59:00"), ("b", "02:01:00")]
    steps += [("opened tab 3", "02:20:00"), ("opened tab 4", "02:30:00"), ("opened tab 5", "03:00:00")]
    for message, clock in steps:
        logs.append("app.log", line(message, clock, day="2023-10-29"))
        times = logs.times()
    assert [time[11:] for time in times] == ["00:10:00", "00:09:58", "01:20:00", "01:30:00", "02:00:00"]


def test_the_year_comes_from_when_each_line_was_first_seen(logs):
    stamped(logs, "%b %d %H:%M:%S")
    touch(logs.write("app.log", "Feb 29 10:00:00|\nDec 31 23:00:00|\n"), 2024, 12, 31)
    logs.ingest()
    touch(logs.append("app.log", "Mar  5 10:00:00|\n"), 2025, 3, 5)
    logs.ingest()
    touch(logs.path("app.log"), 2031, 1, 1)
    stamped(logs, "%b %d %H:%M:%S", "+01:00")
    assert logs.times() == ["2024-02-29 09:00:00", "2024-12-31 22:00:00", "2025-03-05 09:00:00"]


@given(
    st.sampled_from(["Europe/Amsterdam", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Chatham"]),
    st.sampled_from([(2018, 2, 17), (2023, 3, 26), (2023, 4, 2), (2023, 10, 1), (2023, 10, 29), (2050, 10, 30)]),
    st.integers(0, 2 * 24 * 60),
)
def test_wall_clock_times_mean_what_zoneinfo_says(name, day, minutes):
    wall = datetime(*day, tzinfo=UTC) + timedelta(minutes=minutes)
    earlier, later = in_utc(np.array([int(wall.timestamp()) * 10**6]), ZoneInfo(name))
    first, second = (wall.replace(tzinfo=ZoneInfo(name), fold=fold).timestamp() * 10**6 for fold in (0, 1))
    assert (earlier[0], later[0]) == (first, max(first, second))
