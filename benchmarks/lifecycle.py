"""The run loop's speed beside a floor, on a real server.

python -m benchmarks.lifecycle [--database sqlite] [--entries 5000 50000] [--load-seconds 60]
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.floor import floor_server
from benchmarks.lifecycle_clients import Connection, keep_dashboard_open, loop_on_floor, loop_through_runs, signed_in
from benchmarks.lifecycle_data import PROJECT, agent_state, fill, prose
from benchmarks.serving import DATABASES, Served, Storage, empty_storage, serving

AGENTS, DASHBOARDS = 200, 20
PAGES = ("/", "/activity", "/inbox", "/agents")
FLOORS_ALLOWED = {"event": 3, "result": 3.5, "heartbeat": 5}
_ROUNDS, _CALLS = 6, 40

missed: list[str] = []


def report(what: str, value: float, *, at_most: float | None = None, at_least: float | None = None) -> None:
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    target = f"at most {at_most:g}" if at_most is not None else f"at least {at_least:g}" if at_least else ""
    print(f"{what:<62} {value:>9.2f}  {target}{'' if met else '  MISSED'}", flush=True)
    if not met:
        missed.append(what)


async def medians(server: Served, port: int, key: str, floor_port: int) -> dict[str, float]:
    """In milliseconds. The kinds take turns, so that a slow spell of the machine falls on all of them."""
    orbit, floor, untimed = (
        await Connection.open(port, key),
        await Connection.open(floor_port),
        await Connection.open(port, key),
    )
    run = {"agent_id": "timed", "run_id": "open"}
    await untimed.tool("heartbeat", status="running", project=PROJECT, **run)

    async def open_run(**more: str) -> None:
        await orbit.tool("heartbeat", agent_id="opener", status="running", project=PROJECT, **more)
        await untimed.tool("heartbeat", agent_id="opener", status="idle", state=agent_state())

    calls: dict[str, Callable[[], Awaitable[object]]] = {
        "floor": lambda: floor.post("/rows", message=prose(60)),
        "event": lambda: orbit.tool("event", message=prose(60), **run),
        "event over MCP": lambda: orbit.mcp("event", message=prose(60), **run),
        "heartbeat": open_run,
        "heartbeat with a task": lambda: open_run(task=prose(60)),
        "result": lambda: orbit.tool("result", content=prose(2000), title=prose(40), **run),
        "result in English": lambda: orbit.tool("result", content=prose(2000, english=True), title=prose(40), **run),
    }
    seconds: dict[str, list[float]] = defaultdict(list)
    for turn in range(_ROUNDS + 1):
        for name, call in calls.items():
            for _ in range(_CALLS):
                await call()
            # The first round warms both sides.
            seconds[name] += (floor if name == "floor" else orbit).seconds[-_CALLS:] if turn else []
        server.wait_until_embedded()
    report("errors", orbit.errors + floor.errors + untimed.errors, at_most=0)
    return {name: statistics.median(times) * 1000 for name, times in seconds.items()}


async def under_load(port: int, key: str, floor_port: int, seconds: float) -> None:
    callers = [await Connection.open(floor_port) for _ in range(AGENTS)]
    began = time.perf_counter()
    await asyncio.gather(*(loop_on_floor(each, began + seconds / 4) for each in callers))
    floor_rate = sum(len(each.seconds) for each in callers) / (time.perf_counter() - began)

    agents = [await Connection.open(port, key) for _ in range(AGENTS)]
    browsers = [await signed_in(port, key) for _ in range(DASHBOARDS)]
    # Untimed: an agent's first call creates it, and a page's first request compiles its templates.
    for number, each in enumerate(agents):
        await each.tool("heartbeat", agent_id=f"agent-{number}", status="idle")
        each.seconds.clear()
    for page in PAGES:
        await browsers[0].request("GET", page)
    began = time.perf_counter()
    await asyncio.gather(
        *(loop_through_runs(each, f"agent-{number}", began + seconds) for number, each in enumerate(agents)),
        *(keep_dashboard_open(port, each, PAGES[n % len(PAGES)], began + seconds) for n, each in enumerate(browsers)),
    )
    times = [time for each in agents for time in each.seconds]
    rate, median = len(times) / (time.perf_counter() - began), statistics.median(times)
    report("load: errors", sum(each.errors for each in agents + browsers), at_most=0)
    report("load: the floor's calls a second", floor_rate)
    report("load: Orbit's calls a second", rate)
    report("load: share of the floor's", rate / floor_rate, at_least=0.25)
    report("load: median, ms", median * 1000)
    report("load: 99th percentile over the median", statistics.quantiles(times, n=100)[98] / median, at_most=3)


def _port_and_key(storage: Storage) -> tuple[int, str]:
    return urlsplit((storage.home / "server.url").read_text()).port or 0, (storage.home / "owner.key").read_text()


def measure(storage: Storage, entries: int, load_seconds: float) -> dict[str, float]:
    fill(storage, entries)
    began = time.perf_counter()
    # Without the conflict model: it would still be checking one round's results during the next, and slow the floor.
    with serving(storage) as server:
        server.call("/status")
        report("ready after, s", time.perf_counter() - began, at_most=3)
        server.wait_until_embedded()
        with floor_server(storage) as floor_port:
            times = asyncio.run(medians(server, *_port_and_key(storage), floor_port))
            for name, milliseconds in times.items():
                report(f"{name}, ms", milliseconds)
            for name, allowed in FLOORS_ALLOWED.items():
                report(f"{name} over the floor", times[name] / times["floor"], at_most=allowed)
            report("MCP adds, ms", times["event over MCP"] - times["event"], at_most=2)
    if load_seconds:
        with serving(storage, conflict_model=True) as server, floor_server(storage) as floor_port:
            server.wait_until_embedded()
            asyncio.run(under_load(*_port_and_key(storage), floor_port, load_seconds))
    return times


def start_up_times() -> None:
    """`orbit run` is timed until its command prints, by when it has opened a run."""
    with empty_storage("sqlite") as storage, serving(storage) as server:
        server.wait_until_embedded()
        environment = os.environ | {"ORBIT_HOME": str(storage.home)}
        for arguments in (["--help"], ["run", "--agent", "timed", "--", "echo", "started"]):
            command, seconds = [str(Path(sys.executable).with_name("orbit")), *arguments], []
            for _ in range(9):
                began = time.perf_counter()
                with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
                    assert process.stdout and process.stdout.read(1)
                    seconds.append(time.perf_counter() - began)
                    process.stdout.read()
            report(f"orbit {arguments[0]}, s", statistics.median(seconds), at_most=0.4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, nargs="+", default=DATABASES)
    parser.add_argument("--entries", type=int, nargs="+", default=[5_000, 50_000], help="With 20 events for each.")
    parser.add_argument("--load-seconds", type=float, default=60, help="At the first size.")
    options = parser.parse_args()
    start_up_times()
    for database in options.database:
        first: dict[str, float] = {}
        for entries in options.entries:
            print(f"\n{database}, {entries:,} entries")
            with empty_storage(database) as storage:
                times = measure(storage, entries, 0 if first else options.load_seconds)
            for name in FLOORS_ALLOWED if first else ():
                report(f"{name} over its time at {options.entries[0]:,}", times[name] / first[name], at_most=1.5)
            first = first or times
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
