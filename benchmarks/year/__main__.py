"""Time every page, tool and sweep after a year's use and after a month's, and compare the two.

python -m benchmarks.year [--runs 500000] [--database postgresql] [--steps]
"""

import argparse
import sys
import time
from statistics import median

from benchmarks.serving import DATABASES, empty_storage
from benchmarks.year.calls import Calls
from benchmarks.year.meters import Clock, Steps
from benchmarks.year.workspace import fill, served

MOST_TIMES = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500_000, help="in the year; the month has a twelfth of them")
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--rounds", type=int, default=7, help="how often each call is made")
    parser.add_argument("--steps", action="store_true", help="count SQLite's steps, and name the heaviest statements")
    options = parser.parse_args()
    if options.steps and options.database != "sqlite":
        parser.error("--steps needs --database sqlite")
    month, year = (Steps() if options.steps else Clock() for _ in range(2))
    with empty_storage(options.database) as short, empty_storage(options.database) as long:
        started = time.monotonic()
        fill(short, options.runs, months=1)
        fill(long, options.runs, months=12)
        print(f"{options.runs:,} runs on {options.database}, built in {time.monotonic() - started:.0f} s\n", flush=True)
        with served(short) as after_a_month, served(long) as after_a_year:
            turns = ((Calls(after_a_month), month), (Calls(after_a_year), year))
            # They take turns, so that the machine's moods fall on both alike. The first round warms up.
            for _ in range(1 + options.rounds):
                for calls, meter in turns:
                    calls.make_all(meter)
    if slow := _report(month, year):
        sys.exit(f"\n{len(slow)} of {len(year.readings)} take more than {MOST_TIMES} times as long: {'; '.join(slow)}")


def _report(month: Clock | Steps, year: Clock | Steps) -> list[str]:
    medians = {name: [median(meter.readings[name][1:]) for meter in (month, year)] for name in year.readings}
    ratios = {name: later / sooner if sooner else 1 for name, (sooner, later) in medians.items()}
    print(f"| Call | After a month, {month.unit} | After a year | Times |\n|---|--:|--:|--:|")
    for name in sorted(ratios, key=ratios.__getitem__, reverse=True):
        print(f"| `{name}` | {medians[name][0]:,.1f} | {medians[name][1]:,.1f} | {ratios[name]:.1f} |")
    slow = [name for name in ratios if ratios[name] > MOST_TIMES]
    if isinstance(year, Steps):
        print(*(f"\n{name}: {year.heaviest[name]}" for name in slow))
    return slow


if __name__ == "__main__":
    main()
