"""How soon a restarted server is ready and answers its first calls, and what it then holds in memory.

`--beside FOLDER` starts another version in turn with this one: `git archive COMMIT | tar -x -C FOLDER` makes one.
"""

import argparse
import json
import os
import statistics
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from benchmarks.serving import DATABASES, Storage, empty_storage, serving

HEARTBEAT = {"agent_id": "scout", "status": "running"}
MCP_CALL = {"name": "orbit_event", "arguments": {"agent_id": "scout", "message": "Started."}}
# In this order, each as soon as the one before is answered.
CALLS: dict[str, tuple[str, Any]] = {
    "ready": ("/readyz", None),
    "first heartbeat": ("/api/v1/tools/heartbeat", HEARTBEAT),
    "first MCP call": ("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": MCP_CALL}),
    "first page": ("/sign-in", None),
}


def start(source: Path, storage: Storage) -> dict[str, float]:
    figures, began = {}, time.perf_counter()
    with (
        serving(storage, source=source) as server,
        closing(HTTPConnection(urlsplit((storage.home / "server.url").read_text()).netloc)) as connection,
    ):
        process, key = psutil.Process(server.pid), (storage.home / "owner.key").read_text()
        for name, (path, body) in CALLS.items():
            call(connection, key, path, body)
            figures[f"{name}, s"] = time.perf_counter() - began
            figures[f"{name}, CPU s"] = sum(process.cpu_times()[:2])
            if name == "ready":
                # What no number of cores would shorten.
                figures["ready, CPU s of one thread"] = max(sum(each[1:]) for each in process.threads())
        # A search waits for a model that is still loading, but not for ever.
        while b"keyword only" in (found := call(connection, key, "/api/v1/tools/search", {"query": "start"})):
            if b"unavailable" in found or os.environ.get("ORBIT_EMBEDDING_MODEL") == "none":
                break
            time.sleep(0.1)
        figures["first search by meaning, s"] = time.perf_counter() - began
        figures["first search by meaning, CPU s"] = sum(process.cpu_times()[:2])
        figures["resident memory, MB"] = process.memory_info().rss / 1e6
    return figures


def call(connection: HTTPConnection, key: str, path: str, body: Any) -> bytes:
    headers = {"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    response = connection.getresponse()
    answer = response.read()
    if response.status >= 400 or b'"isError":true' in answer or b'"error":' in answer:
        sys.exit(f"{path} answered {response.status}: {answer.decode()}")
    return answer


def medians(sources: list[Path], database: str, starts: int) -> dict[str, list[float]]:
    """The versions take turns, so that a slow spell of the machine falls on both."""
    taken: dict[str, list[list[float]]] = defaultdict(lambda: [[] for _ in sources])
    with ExitStack() as stack:
        storages = [stack.enter_context(empty_storage(database)) for _ in sources]
        for turn in range(starts + 1):
            for column, (source, storage) in enumerate(zip(sources, storages, strict=True)):
                for name, figure in start(source, storage).items():
                    # The first start creates the database, and may compile the source.
                    if turn:
                        taken[name][column].append(figure)
    return {name: [statistics.median(column) for column in columns] for name, columns in taken.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, nargs="+", default=DATABASES)
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("--beside", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    sources = [Path(__file__).parents[1], *([options.beside.resolve()] if options.beside else [])]
    for database in options.database:
        print(f"{database:<34}{'this':>9}" + f"{'other':>9}{'ratio':>9}" * bool(options.beside))
        for name, figures in medians(sources, database, options.starts).items():
            ratios = [figures[0] / other for other in figures[1:]]
            print(f"  {name:<32}" + "".join(f"{figure:>9.2f}" for figure in figures + ratios), flush=True)


if __name__ == "__main__":
    main()
