from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from mac_agent import dates
from mac_protocol.errors import Invalid

BERLIN = ZoneInfo("Europe/Berlin")
# A Saturday; the clocks go back in the night that follows.
NOW = datetime(2026, 10, 24, 23, 30, tzinfo=BERLIN)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-10-05T10:00", "2026-10-05T10:00:00+02:00"),
        ("2026-10-05 10:00:30", "2026-10-05T10:00:30+02:00"),
        ("2026-10-05t23:00z", "2026-10-06T01:00:00+02:00"),
        ("2026-10-05T10:00-04:00", "2026-10-05T16:00:00+02:00"),
        ("2026-10-05 03:00 PM", "2026-10-05T15:00:00+02:00"),
        ("Mon 2026-10-05 10:00", "2026-10-05T10:00:00+02:00"),
        ("2026-03-29T02:30", "2026-03-29T03:30:00+02:00"),
        ("2026-10-25T02:30", "2026-10-25T02:30:00+02:00"),
        ("2026-10-25T02:30+01:00", "2026-10-25T02:30:00+01:00"),
        ("now", "2026-10-24T23:30:00+02:00"),
        ("in 4 hours", "2026-10-25T02:30:00+01:00"),
        ("an hour ago", "2026-10-24T22:30:00+02:00"),
        (" Tomorrow  at 9:00", "2026-10-25T09:00:00+01:00"),
        ("friday 12am", "2026-10-30T00:00:00+01:00"),
        ("noon", "2026-10-24T12:00:00+02:00"),
    ],
)
def test_a_moment(text, expected):
    when = dates.parse(text, NOW)
    assert when.has_time
    assert when.start.isoformat() == expected


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        *[(text, "2026-10-05", None) for text in ("2026-10-05", "2026/10/5", "5.10.2026", "Oct 5th, 2026")],
        *[(text, "2026-12-25", None) for text in ("25/12/2026", "12/25/2026", "Friday, 25 December 2026")],
        ("yesterday", "2026-10-23", None),
        ("saturday", "2026-10-24", None),
        ("next saturday", "2026-10-31", None),
        ("last Sat", "2026-10-17", None),
        ("last monday", "2026-10-19", None),
        ("in 2 weeks", "2026-11-07", None),
        ("11 months ago", "2025-11-24", None),
        ("next week", "2026-10-26", "2026-11-01"),
        ("last weekend", "2026-10-17", "2026-10-18"),
        ("next month", "2026-11-01", "2026-11-30"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("July 2025", "2025-07-01", "2025-07-31"),
        ("2024-02", "2024-02-01", "2024-02-29"),
    ],
)
def test_whole_days(text, first, last):
    when = dates.parse(text, NOW)
    assert not when.has_time
    assert (str(when.first_day), str(when.last_day)) == (first, last or first)


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [("Europe/Berlin", "2026-03-29", 23), ("Europe/Berlin", "2026-10-25", 25), ("America/Santiago", "2026-09-06", 23)],
)
def test_a_daylight_saving_day_is_a_whole_day(zone, day, hours):
    when = dates.parse(day, NOW.astimezone(ZoneInfo(zone)))
    assert when.end - when.start == timedelta(hours=hours)
    assert str(when.first_day) == str(when.last_day) == day


def test_adding_days_keeps_the_wall_clock():
    assert dates.show(dates.add_days(NOW, 1, BERLIN), BERLIN) == "Sun 2026-10-25 23:30"


@pytest.mark.parametrize(
    "text",
    [
        *("", "soon", "2026-02-30", "2026-13", "03/04/2026", "Tue 2026-10-05", "tomorrow at 9", "next week 9:00"),
        *("2026-10-05T25:00", "13pm", "0001-01-01", "9999-12-31", "in 99999999999 days", "3 moons", "x" * 100_000),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_names_the_argument(text):
    with pytest.raises(Invalid, match=r"^since: .*2026-10-05"):
        dates.parse(text, NOW, "since")


def test_a_day_as_upper_bound_includes_that_day():
    lower, upper = dates.bounds("2026-10-05T18:00", "2026-10-05", NOW)
    assert upper.end - lower.start == timedelta(hours=6)
    with pytest.raises(Invalid, match="earlier than from"):
        dates.bounds("2026-10-06", "2026-10-05", NOW)
