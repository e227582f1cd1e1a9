from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from app.agents.schedule import next_after, normal_schedule


def test_a_range_of_weekdays_may_end_on_sunday_or_run_past_it():
    ranges = {"FRI-SUN": "567", "5-7": "567", "5-0": "567", "MON-SUN": "1234567", "wed,Sat-Mon": "1367"}
    for typed, expected in (ranges | {"7-2": "127", "thu-mon/2": "146", "sun-sun": "7"}).items():
        schedule, time, days = normal_schedule(f"0 9 * * {typed}"), datetime(2031, 1, 1, tzinfo=UTC), set()
        for _ in range(7):
            time = next_after(schedule, ZoneInfo("UTC"), time)
            days.add(str(time.isoweekday()))
        assert "".join(sorted(days)) == expected, typed
    for typed in ("fri-8", "fri-sun/0", "fri-"):
        with pytest.raises(ValueError, match="day-of-week"):
            normal_schedule(f"0 9 * * {typed}")
