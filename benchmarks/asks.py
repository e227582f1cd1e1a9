"""How soon a waiting ask returns after its answer, and what many waiting asks cost the server.

python -m benchmarks.asks [--database sqlite] [--waiting 1000] [--answers 100]
"""

import argparse
import json
import resource
import statistics
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg

from benchmarks.serving import DATABASES, Served, Storage, empty_storage, serving

AGENTS = 50
# The waits end after 50 s, and the answers need their share of that.
LONGEST_SETTLING_SECONDS = 20


def start_waiting(home: Path, agent_id: str, ask_id: str) -> HTTPConnection:
    """Sends the call, and leaves its response to be read later."""
    connection = HTTPConnection(urlsplit((home / "server.url").read_text()).netloc)
    headers = {"Authorization": f"Bearer {(home / 'owner.key').read_text()}", "Content-Type": "application/json"}
    body = {"agent_id": agent_id, "id": ask_id, "wait_seconds": 50}
    connection.request("POST", "/api/v1/tools/ask", json.dumps(body), headers)
    return connection


def holdings(server: psutil.Process, storage: Storage) -> str:
    """Once the server has taken in every call, which shows in its having nothing to do."""
    deadline = time.monotonic() + LONGEST_SETTLING_SECONDS
    while server.cpu_percent(0.5) > 5 and time.monotonic() < deadline:
        pass
    if storage.database_url:
        with psycopg.connect(storage.database_url) as connection:
            others = "FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
            [(connections,)] = connection.execute(f"SELECT count(*) {others}").fetchall()
    else:
        connections = sum(file.path.endswith(".db") for file in server.open_files())
    return f"{server.num_threads()} threads, {connections} database connections, {server.memory_info().rss >> 20} MB"


def answer_times(served: Served, waits: dict[str, HTTPConnection], count: int) -> list[float]:
    """Milliseconds from sending the answer, so with its own commit, until the waiting call has returned."""
    taken = []
    for ask_id, waiting in list(waits.items())[:count]:
        [item] = served.call(f"/inbox?subject_id={ask_id}")["items"]
        start = time.perf_counter()
        served.call(f"/inbox/{item['id']}/resolve", resolution="answer", option="approve")
        status = json.load(waiting.getresponse())["status"]
        taken.append(1000 * (time.perf_counter() - start))
        if status != "answered":
            raise SystemExit("A wait ran out before its answer. Use fewer --answers.")
    return taken


def measure(database: str, waiting: int, answers: int) -> None:
    with empty_storage(database) as storage, serving(storage) as served:
        served.wait_until_embedded()
        server, agents = psutil.Process(served.pid), [f"agent-{number % AGENTS}" for number in range(waiting)]
        for agent_id in set(agents):
            served.call("/tools/heartbeat", agent_id=agent_id, status="running")
        asks = {served.call("/tools/ask", agent_id=each, question="Send?", draft="Hi")["id"]: each for each in agents}
        print(f"{database}, none waiting: {holdings(server, storage)}")
        waits = {ask_id: start_waiting(storage.home, agent_id, ask_id) for ask_id, agent_id in asks.items()}
        print(f"{database}, {waiting:,} waiting: {holdings(server, storage)}")
        # The server closes a connection that has been idle for a few seconds.
        served.close()
        taken = answer_times(served, waits, answers)
        median, slow = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
        print(f"{database}, answer to return: median {median:.0f} ms, p95 {slow:.0f} ms, slowest {max(taken):.0f} ms")
        for connection in waits.values():
            connection.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, action="append")
    parser.add_argument("--waiting", type=int, default=1000)
    parser.add_argument("--answers", type=int, default=100)
    options = parser.parse_args()
    # Each wait is a socket here and one in the server, which inherits the limit.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, options.waiting + 1000), hard))
    for database in options.database or DATABASES:
        measure(database, options.waiting, options.answers)


if __name__ == "__main__":
    main()
