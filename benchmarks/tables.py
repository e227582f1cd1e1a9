"""Time table writes, reads and exports over HTTP, against a server of its own in a scratch home.

python -m benchmarks.tables [--rows 100000] [--database postgresql]
"""

import argparse
import random
import statistics
import sys
import time
from typing import Any

from benchmarks.serving import DATABASES, Served, empty_storage, serving

WRITE_ROWS, SMALL_ROWS, UPSERTS, READS = 10_000, 1_000, 200, 5
WRITE_SECONDS, UPSERT_RATIO, FILTERED_MS = 2.0, 2.0, 110
_FILTERED = "Filtered and ordered page"
_STAGES = ("new", "contacted", "demo", "won", "lost")


def lead(number: int) -> dict[str, Any]:
    return {
        "email": f"contact{number}@company{number % 977}.example",
        "company": f"Company {number % 977}",
        "stage": _STAGES[number % len(_STAGES)],
        "value": number * 7919 % 50_000,
        "updated": f"2030-{number % 12 + 1:02}-{number % 28 + 1:02}",
        "note": f"Asked about plan {number % 13} and wants a call in week {number % 52}.",
    }


def seconds(served: Served, path: str, **body: Any) -> float:
    started = time.perf_counter()
    served.call(path, **body)
    return time.perf_counter() - started


def call(served: Served, tool: str, ref: str, **arguments: Any) -> float:
    return seconds(served, f"/tools/table_{tool}", agent_id="bench", table_ref=ref, **arguments)


def fill(served: Served, ref: str, rows: int) -> list[float]:
    """The time of each write. The search index catches up between them, untimed."""
    times = []
    for start in range(0, rows, WRITE_ROWS):
        batch = [lead(number) for number in range(start, min(start + WRITE_ROWS, rows))]
        times.append(call(served, "write", ref, key="email", rows=batch))
        while served.call("/status")["index_pending"]:
            time.sleep(0.2)
    return times


def measure(served: Served, rows: int) -> bool:
    sizes, chance = {"small": SMALL_ROWS, "large": rows}, random.Random(0)
    fill(served, "small", SMALL_ROWS)
    writes = fill(served, "large", rows)
    print(f"{min(rows, WRITE_ROWS):,}-row write: median {statistics.median(writes):.2f} s, slowest {max(writes):.2f} s")

    # The two tables take turns, so that the machine's moods fall on both alike.
    upserts: dict[str, list[float]] = {ref: [] for ref in sizes}
    for turn in range(UPSERTS):
        for ref, size in sizes.items():
            upserts[ref].append(call(served, "write", ref, rows=[lead(chance.randrange(size)) | {"value": -1 - turn}]))
    small, large = (statistics.median(upserts[ref]) * 1000 for ref in sizes)
    print(
        f"One-row upsert: {small:.1f} ms into {SMALL_ROWS:,} rows, {large:.1f} ms into {rows:,} ({large / small:.2f}x)"
    )

    reads: dict[str, dict[str, Any]] = {
        "First page": {},
        "One row by its key": {"where": {"email": lead(rows // 2)["email"]}},
        _FILTERED: {"where": {"stage": "won", "value": {"gte": 500}}, "order_by": "-value"},
        "Ordered by words": {"order_by": "company"},
        "Ordered by date": {"order_by": "-updated"},
        "First page of an earlier version": {"version": len(writes)},
    }
    for name, query in reads.items():
        times = [call(served, "get", "large", **query) * 1000 for _ in range(READS)]
        print(f"{name}: {statistics.median(times):.0f} ms, and {times[0]:.0f} ms the first time")
    after_writes = []
    for turn in range(READS):
        call(served, "write", "large", rows=[lead(turn) | {"value": 50_000 + turn}])
        after_writes.append(call(served, "get", "large", **reads[_FILTERED]))
    filtered = statistics.median(after_writes) * 1000
    print(f"{_FILTERED}, after a write: {filtered:.0f} ms")
    print(f"JSON export: {seconds(served, '/tables/large/export?format=json'):.1f} s")
    return max(writes) < WRITE_SECONDS and large <= UPSERT_RATIO * small and filtered <= FILTERED_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="the size of the large table")
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    options = parser.parse_args()
    with empty_storage(options.database) as storage, serving(storage) as served:
        if not measure(served, options.rows):
            targets = f"a write in {WRITE_SECONDS:g} s, an upsert within {UPSERT_RATIO:g}x, a page in {FILTERED_MS} ms"
            sys.exit(f"Missed a target: {targets}.")


if __name__ == "__main__":
    main()
