"""Agents drain tasks that depend on each other, while servers are killed and agents die with a task in hand.

python -m benchmarks.faults.task_drain [--database sqlite] [--agents 50] [--tasks 1000] [--kills 10]
"""

import argparse
import random
import sys
import threading
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any

import httpx2

from benchmarks.faults.servers import PATIENCE_SECONDS, Reader, Server, Stuck, client, running, wait_until
from benchmarks.serving import DATABASES, empty_storage

_DIES, _FAILS = 0.02, 0.05


@dataclass
class Record:
    """What the agents were told."""

    # Task id and run id.
    claims: list[tuple[str, str]] = field(default_factory=list)
    finishes: list[tuple[str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)


class Drain:
    def __init__(self, http: httpx2.Client, servers: Sequence[Server], timeout_seconds: int) -> None:
        self._http, self._servers, self._timeout_seconds = http, servers, timeout_seconds
        self.record, self.over = Record(), threading.Event()

    def post(self, path: str, **body: Any) -> Any:
        """The same call again, to any server that is up, until one answers. None if the answer is a 409."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if urls := [url for server in self._servers if (url := server.url)]:
                try:
                    answer = self._http.post(f"{random.choice(urls)}/api/v1{path}", json=body)
                except httpx2.TransportError:
                    self.record.unanswered.append(path)
                else:
                    return None if answer.status_code == 409 else answer.raise_for_status().json()
            time.sleep(0.1)
        raise Stuck(f"No server answered {path}.")

    def add_tasks(self, count: int, chance: random.Random) -> list[str]:
        """Each tenth is a parent of the three after it. Blockers come from earlier tens, so there is no cycle."""
        ids: list[str] = []
        for number in range(count):
            ten = number - number % 10
            earlier = ids[max(0, ten - 200) : ten]
            blockers = chance.sample(earlier, min(len(earlier), chance.randint(0, 3)))
            parent = ids[ten] if 1 <= number % 10 <= 3 else None
            priority = chance.choice(["low", "normal", "high"])
            ids.append(
                self.post("/tasks", title=f"Task {number}", blocked_by=blockers, parent=parent, priority=priority)["id"]
            )
        return ids

    def work(self, agent_id: str, chance: random.Random) -> None:
        try:
            self.post("/tools/ready", agent_id=agent_id, timeout_seconds=self._timeout_seconds)
            while not self.over.is_set():
                self._run({"agent_id": agent_id, "run_id": uuid.uuid4().hex}, chance)
        except (httpx2.HTTPError, Stuck) as error:
            self.record.problems.append(f"{agent_id} gave up: {error}")

    def _run(self, run: dict[str, str], chance: random.Random) -> None:
        def tool(name: str, **arguments: Any) -> Any:
            return self.post(f"/tools/{name}", request_id=uuid.uuid4().hex, **run, **arguments)

        tool("heartbeat", status="running", deliver="none")
        while (task := (tool("task_claim") or {}).get("task")) is None:
            if self.over.wait(chance.uniform(0.2, 1)):
                return
        self.record.claims.append((task["id"], run["run_id"]))
        if any(each["status"] != "done" for each in task["blockers"] + task["children"]):
            self.record.problems.append(f"{task['id']} was claimed before it was ready.")
        # Only a first attempt is spoilt on purpose, since a third would rightly fail the task.
        fate = 1 if task["attempts"] else chance.random()
        if fate < _DIES:
            return
        if fate > _FAILS and tool("task_update", id=task["id"], status="done", note=run["run_id"]):
            self.record.finishes.append((task["id"], run["run_id"]))
        tool("heartbeat", status="idle" if fate > _FAILS else "failed")


def audit(orbit: Reader, ids: list[str], record: Record) -> list[str]:
    tasks, problems = {each: orbit.get(f"/tasks/{each}") for each in ids}, list(record.problems)
    claims: dict[str, list[str]] = defaultdict(list)
    finishes: dict[str, list[str]] = defaultdict(list)
    for told, pairs in ((claims, record.claims), (finishes, record.finishes)):
        for task_id, run_id in pairs:
            told[task_id].append(run_id)
    messages = Counter(each["text"].partition("(")[2].partition(")")[0] for each in orbit.every("/messages"))
    for task_id, task in tasks.items():
        turns = task["earlier_claims"]
        faults = {
            "is not done": task["status"] != "done",
            "was not finished exactly once": finishes[task_id] != [task["outcome"]] or len(task["notes"]) != 1,
            "has other claims than agents were told of": sorted(claims[task_id]) != sorted(t["run_id"] for t in turns),
            "was held twice": [turn["outcome"] for turn in turns] != ["lost"] * (len(turns) - 1) + ["done"],
            "was not reported to its creator exactly once": messages[task_id] != 1,
        }
        problems += [f"{task_id} {fault}." for fault, found in faults.items() if found]
    return problems


def drain(database: str, agents: int, tasks: int, kills: int, timeout_seconds: int = 30, seed: int = 0) -> Record:
    """On Postgres there are two servers, which are killed in turn."""
    chance = random.Random(seed)
    with empty_storage(database) as storage, ExitStack() as stack, client() as http:
        homes = [storage] if database == "sqlite" else [storage, replace(storage, home=storage.home / "other")]
        blobs = str(storage.home / "blobs")
        servers = [stack.enter_context(running(home, ORBIT_BLOB_URL=blobs)) for home in homes]
        job = Drain(http, servers, timeout_seconds)
        ids, record = job.add_tasks(tasks, chance), job.record

        def reach(count: int) -> None:
            wait_until(f"{count} tasks are done", lambda: len(record.finishes) >= count or record.problems, 600)

        with ThreadPoolExecutor(agents) as pool:
            workers = [pool.submit(job.work, f"agent-{n}", random.Random(chance.random())) for n in range(agents)]
            try:
                for turn in range(kills):
                    reach(tasks * (turn + 1) // (kills + 1))
                    servers[turn % len(servers)].kill()
                    servers[turn % len(servers)].start()
                reach(tasks)
            finally:
                job.over.set()
        for worker in workers:
            worker.result()
        record.problems = audit(Reader(http, servers[-1].url), ids, record)
        return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, nargs="+", default=DATABASES)
    for name, default in {"agents": 50, "tasks": 1000, "kills": 10, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options, problems = parser.parse_args(), []
    print("| Database | Tasks done | Claims | Kills | Calls with no answer | Seconds | Problems |\n" + "|---" * 7 + "|")
    for database in options.database:
        began = time.monotonic()
        record = drain(database, options.agents, options.tasks, options.kills, seed=options.seed)
        counts = (len(record.finishes), len(record.claims), options.kills, len(record.unanswered))
        cells = (database, *counts, round(time.monotonic() - began), len(record.problems))
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        problems += record.problems[:20]
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
