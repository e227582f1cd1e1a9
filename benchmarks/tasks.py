"""A claim's speed beside a floor, and as the number of tasks grows.

python -m benchmarks.tasks [--database sqlite] [--tasks 10000 100000]
"""

import argparse
import asyncio
import json
import random
import statistics
import sys
from datetime import timedelta
from urllib.parse import urlsplit

from sqlalchemy import insert, text

from app.core.principal import Owner
from app.core.settings import Settings
from app.main import open_runtime
from app.runs.acting import as_owner
from app.tasks.adding import add_task
from app.tasks.models import Blocker, Task
from app.tasks.schemas import TaskFields
from app.tasks.settling import place_of
from benchmarks.floor import floor_server
from benchmarks.lifecycle import missed, report
from benchmarks.lifecycle_clients import Connection
from benchmarks.lifecycle_data import PROJECT, prose
from benchmarks.serving import DATABASES, Storage, empty_storage, serving

_ROUNDS, _CALLS = 10, 40


def fill(storage: Storage, count: int) -> None:
    """Copies of one real task, all in one project and of every priority: ready, put off, blocked, done or another's.

    They are not in the search index, which a claim does not touch.
    """
    chance = random.Random(0)
    with open_runtime(Settings(home=storage.home, database_url=storage.database_url)) as runtime:
        with runtime.database.write() as session:
            wanted = TaskFields(title=prose(40), details=prose(300), project=PROJECT)
            model, _ = add_task(session, as_owner(Owner("benchmark")), wanted)
            same, tomorrow = (
                {column.name: getattr(model, column.name) for column in Task.__table__.c},
                session.now + timedelta(days=1),
            )
            sorts: list[dict[str, object]] = [
                {"status": "done", "queue": None, "finished_at": session.now, "outcome": prose(200)},
                {},
                {"queue": None, "blocked": True},
                {"assignee": "agent:timed", "due": tomorrow},
                {"assignee": "agent:other"},
                {"queue": "later", "not_before": tomorrow},
            ]
            rows, blockers = [], []
            for number in range(count - 1):
                own = {"id": f"tsk_{number:020}", "priority": chance.choice(["low", "normal", "high"])}
                rows.append(
                    row := same | sorts[number % 6] | own | {"created_at": session.now - timedelta(seconds=number)}
                )
                row["place"] = place_of(Task(**row))
                # The ready ones have a blocker that is done, whose outcome a claim returns.
                if back := {1: 1, 2: 1, 3: 3}.get(number % 6):
                    blockers.append({"task_id": row["id"], "blocker_id": rows[number - back]["id"]})
            session.connection().execute(insert(Task), rows)
            session.connection().execute(insert(Blocker), blockers)
        if storage.database_url:
            with runtime.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                connection.execute(text("VACUUM ANALYZE"))


async def medians(port: int, key: str, floor_port: int) -> dict[str, float]:
    """In milliseconds. Each claim has a run of its own, and the floor is called between any two."""
    floor = await Connection.open(floor_port)
    orbit = {name: await Connection.open(port, key) for name in ("claim", "finish", "add", "untimed")}
    for number in range((_ROUNDS + 1) * _CALLS):
        run = {"agent_id": "timed", "run_id": str(number)}
        await orbit["untimed"].tool("heartbeat", status="running", project=PROJECT, deliver="none", **run)
        await floor.post("/rows", message=prose(60))
        task = json.loads(await orbit["claim"].tool("task_claim", **run))["task"]
        await orbit["finish"].tool("task_update", id=task["id"], status="done", **run)
        await orbit["add"].tool("task_add", title=prose(40), priority="low", **run)
        await orbit["untimed"].tool("heartbeat", status="idle", **run)
    report("errors", sum(each.errors for each in (floor, *orbit.values())), at_most=0)
    del orbit["untimed"]
    # The first round warms both sides.
    return {name: statistics.median(each.seconds[_CALLS:]) * 1000 for name, each in ({"floor": floor} | orbit).items()}


def measure(storage: Storage, count: int) -> float:
    """A claim's time, in floors."""
    fill(storage, count)
    with serving(storage) as server, floor_server(storage) as floor_port:
        server.wait_until_embedded()
        port = urlsplit((storage.home / "server.url").read_text()).port or 0
        times = asyncio.run(medians(port, (storage.home / "owner.key").read_text(), floor_port))
    for name, milliseconds in times.items():
        report(f"{name}, ms", milliseconds)
    report("claim over the floor", floors := times["claim"] / times["floor"], at_most=4)
    return floors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, nargs="+", default=DATABASES)
    parser.add_argument("--tasks", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    for database in options.database:
        first = 0.0
        for count in options.tasks:
            print(f"\n{database}, {count:,} tasks")
            with empty_storage(database) as storage:
                floors = measure(storage, count)
            if first:
                report(f"claim over its cost at {options.tasks[0]:,}, in floors", floors / first, at_most=1.5)
            first = first or floors
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
