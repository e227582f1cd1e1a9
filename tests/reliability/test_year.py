"""No page, tool or sweep has the database do work in proportion to the history. Its steps are counted, not timed."""

from benchmarks.serving import Storage
from benchmarks.year.calls import Calls
from benchmarks.year.meters import Steps
from benchmarks.year.workspace import fill, served

RUNS = 24_000
# Enough for a list that a month does not fill. Going through this year's tasks, a twentieth of its runs, takes more.
SLACK = 3_000
# The steps that these may take in any case.
ALLOWED = {
    # They read a sum for each agent and month.
    "/decisions": 250_000,
    "/decisions?status=open": 250_000,
    "/decisions/{project_rule}": 30_000,
    "orbit_list, runs": 45_000,
    # A correction's card counts and sorts its marks, and a year has more items that cite the fact.
    "/inbox": 10_000,
    # A search looks up each of its candidates, and a month has too few hits to fill that list.
    **dict.fromkeys(["/vault?q={words}", "/why?topic=fact-1", "orbit_search", "orbit_heartbeat, with a task"], 150_000),
}


def test_a_year_takes_no_more_steps_than_twice_a_month(tmp_path):
    steps = []
    for months in (1, 12):
        storage, meter = Storage(tmp_path / str(months), None), Steps()
        fill(storage, RUNS, months)
        with served(storage) as workspace:
            Calls(workspace).make_all(meter)
        steps.append({name: readings[-1] for name, readings in meter.readings.items()})
    month, year = steps
    assert len(year) > 140 and month["/agents"] > 0
    grown = [name for name in year if year[name] > max(2 * month[name] + SLACK, ALLOWED.get(name, 0))]
    assert not grown, "\n".join(f"{name}: {month[name]}, then {year[name]}: {meter.heaviest[name]}" for name in grown)
