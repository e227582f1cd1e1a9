"""A ping's speed beside a floor, for a job that has a year of runs every 15 minutes behind it.

python -m benchmarks.pings [--database sqlite]
"""

import argparse
import asyncio
import json
import statistics
import sys
import uuid
from datetime import timedelta
from urllib.parse import urlsplit

from sqlalchemy import insert, text

from app.core.settings import Settings
from app.main import open_runtime
from app.runs.models import PING, Run
from benchmarks.floor import floor_server
from benchmarks.lifecycle import missed, report
from benchmarks.lifecycle_clients import Connection
from benchmarks.lifecycle_data import prose
from benchmarks.serving import DATABASES, Storage, empty_storage, serving

_WARMING, _CALLS, _EARLIER_RUNS = 40, 400, 96 * 365


def fill(storage: Storage) -> None:
    with open_runtime(Settings(home=storage.home, database_url=storage.database_url)) as runtime:
        with runtime.database.write() as session:
            same = {"agent_id": "job", "project": "general", "surface": PING, "status": "completed"}
            times = ("started_at", "last_call_at", "deadline_at", "ended_at")
            rows = [
                same
                | dict.fromkeys(("id", "run_id"), f"run_{number:020}")
                | dict.fromkeys(times, session.now - timedelta(minutes=15 * (_EARLIER_RUNS - number)))
                for number in range(_EARLIER_RUNS)
            ]
            session.connection().execute(insert(Run), rows)
        if storage.database_url:
            with runtime.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                connection.execute(text("VACUUM ANALYZE"))


async def medians(port: int, key: str, floor_port: int) -> dict[str, float]:
    """In milliseconds. The floor is called between any two rounds of pings."""
    owner = await Connection.open(port, key)
    issued = await owner.post("/api/v1/agents/job/ping-url", create=True, schedule="*/15 * * * *")
    path = urlsplit(json.loads(issued)["url"]).path
    timed = {name: await Connection.open(port) for name in ("success", "start", "end with a body")}
    timed["floor"] = await Connection.open(floor_port)
    for _ in range(_WARMING + _CALLS):
        rid = uuid.uuid4()
        await timed["floor"].post("/rows", message=prose(60))
        await timed["success"].request("GET", path)
        await timed["start"].request("GET", f"{path}/start?rid={rid}")
        await timed["end with a body"].request("POST", f"{path}/0?rid={rid}", prose(500).encode())
    report("errors", sum(each.errors for each in timed.values()), at_most=0)
    return {name: statistics.median(each.seconds[_WARMING:]) * 1000 for name, each in timed.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, nargs="+", default=DATABASES)
    for database in parser.parse_args().database:
        print(f"\n{database}")
        with empty_storage(database) as storage:
            fill(storage)
            with serving(storage) as server, floor_server(storage) as floor_port:
                server.wait_until_embedded()
                port = urlsplit((storage.home / "server.url").read_text()).port or 0
                times = asyncio.run(medians(port, (storage.home / "owner.key").read_text(), floor_port))
        report("floor, ms", floor := times.pop("floor"))
        for name, milliseconds in times.items():
            report(f"{name}, in floors", milliseconds / floor, at_most=3)
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
