"""Search speed over HTTP, query embedding included, beside Chroma and mem0 in process.

    python -m benchmarks.search_speed [--database sqlite] [--entries 5000] [--peers PYTHON | --no-peers]

It needs ORBIT_TEST_DATA, and the `bench` extra in this environment or in that of --peers. The first run embeds
SciFact, and keeps the vectors in the temporary folder. `--entries 5000` leaves out the larger size.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import chain
from pathlib import Path
from statistics import fmean, median, quantiles
from unittest.mock import patch
from urllib.parse import urlsplit

import httpx2
import numpy as np
import psutil
from sqlalchemy import select

from app.core.runtime import Runtime
from app.core.settings import Settings
from app.index.arrays import best
from app.index.meaning.vectors import Probe
from app.index.models import IndexedDocument
from app.main import open_runtime
from benchmarks import search_vault
from benchmarks.retrieval import wait_until_ready
from benchmarks.retrieval_sets import load
from benchmarks.search_peers import median_ms, times_ms
from benchmarks.search_vault import NARROW, REAL, TENTH, Embedded
from benchmarks.serving import DATABASES, Served, Storage, empty_storage, serving
from benchmarks.start import CALLS, call

_PROJECTS = {"all": "*", "1%": NARROW, "10%": TENTH}
_BACKLOG, _RECALL_QUERIES, _CALLERS = 600, 100, 8
_PAGES = ("/", "/inbox", "/vault", "/agents", "/activity", "/settings")
# How much longer a search may take in a crowd for there being a reranker.
_UNDER_LOAD = 1.25

# Milliseconds, by whether there is a reranker and by the share of the entries that is searched.
Limits = dict[tuple[bool, str], float]


class Report:
    def __init__(self) -> None:
        self.missed = False
        print("| Measure | Value | Target | Met |\n|---|---|---|---|")

    def row(self, measure: str, value: float, at_most: float | None = None, at_least: float | None = None) -> None:
        met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
        target = f"≤ {at_most:.4g}" if at_most else f"≥ {at_least}" if at_least else ""
        self.missed |= not met
        print(f"| {measure} | {value:.3g} | {target} | {target and ('yes' if met else 'NO')} |", flush=True)


def time_peers(python: str, entries: list[Embedded], queries: list[str]) -> dict[str, float]:
    """They keep one vector for each entry, which is that of its opening."""
    with tempfile.TemporaryDirectory() as folder:
        texts = [f"{each.title}\n{each.text}" for each in entries]
        Path(folder, "data.json").write_text(json.dumps({"texts": texts, "queries": queries}))
        np.save(Path(folder, "vectors.npy"), [each.vectors[0] for each in entries])
        command = [python, "-m", "benchmarks.search_peers", folder, Settings().embedding_model]
        subprocess.run(command, check=True, cwd=Path(__file__).parents[1])
        return dict(json.loads(Path(folder, "times.json").read_text()))


def recall(runtime: Runtime, entries: list[Embedded], queries: list[str], project: str) -> float:
    """The share of the ten nearest passages, by float32 arithmetic, that the vector store puts in its first ten."""
    embedder, shares = search_vault.embedder_of(runtime), []
    with runtime.database.read() as session:
        keys = session.scalars(select(IndexedDocument.key).order_by(IndexedDocument.key)).all()
        passing = {key: entries[at] for at, key in enumerate(keys) if project in ("*", search_vault.project_of(at))}
        names = [(key, number) for key, entry in passing.items() for number in range(len(entry.vectors))]
        vectors, total = (
            np.concatenate([each.vectors for each in passing.values()]),
            sum(len(e.vectors) for e in entries),
        )
        for vector in map(embedder.encoder.encode_query, queries[:_RECALL_QUERIES]):
            probe = Probe(vector, np.array(list(passing)), len(names), total, np.zeros(0, int), depth=40)
            found, numbers, cosines = embedder.store.search(session, probe)
            exact = {names[at] for at in best(np.einsum("ij,j->i", vectors, vector), 10)}
            shares.append(len(exact & {(found[at], numbers[at]) for at in best(cosines, 10)}) / 10)
    return fmean(shares)


def grow(storage: Storage, entries: list[Embedded], present: int, queries: list[str], report: Report, at: str) -> None:
    with open_runtime(Settings(home=storage.home, database_url=storage.database_url, reranker_model="none")) as runtime:
        search_vault.load_into(runtime, entries[present:], present)
        for name, project in _PROJECTS.items():
            report.row(f"{at}, {name}: recall of the exact ten", recall(runtime, entries, queries, project), None, 0.95)


@contextmanager
def ready(storage: Storage, *, reranking: bool) -> Iterator[Served]:
    with patch.dict(os.environ, {} if reranking else {"ORBIT_RERANKER_MODEL": "none"}), serving(storage) as server:
        wait_until_ready(server)
        yield server


def crowded_ms(storage: Storage, server: Served, queries: list[str]) -> float:
    """The median while several callers search at once, each without a pause."""

    def caller(number: int) -> list[float]:
        with closing(Served(storage.home, server.pid)) as own:
            return times_ms(own.search, queries[number::_CALLERS])

    with ThreadPoolExecutor(_CALLERS) as pool:
        return median(chain(*pool.map(caller, range(_CALLERS))))


def use_the_rest(storage: Storage) -> None:
    """MCP and the dashboard load on first use, and a server in real use has both."""
    address, key = ((storage.home / name).read_text() for name in ("server.url", "owner.key"))
    with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
        for path, body in CALLS.values():
            call(connection, key, path, body)
    with httpx2.Client(base_url=address, trust_env=False, timeout=60) as browser:
        browser.post("/sign-in", data={"key": key})
        for page in _PAGES:
            browser.get(page).raise_for_status()


def resident_mb(server: Served) -> float:
    return float(psutil.Process(server.pid).memory_info().rss / 1e6)


def time_searches(storage: Storage, queries: list[str], limits: Limits, memory: int, report: Report, at: str) -> Limits:
    medians, crowded = Limits(), 0.0
    for reranking in (False, True):
        how, began = f"{at}, {'reranking' if reranking else 'no reranker'}", time.perf_counter()
        with ready(storage, reranking=reranking) as server:
            report.row(f"{how}: start to first full search, s", time.perf_counter() - began)
            for name, project in _PROJECTS.items():
                times = times_ms(partial(server.search, project=project), queries)
                medians[reranking, name] = median(times)
                report.row(f"{how}, {name}: median, ms", median(times), limits.get((reranking, name)))
                if project == "*":
                    report.row(f"{how}, {name}: 90th percentile, ms", quantiles(times, n=10)[-1])
            use_the_rest(storage)
            report.row(f"{how}: resident, MB", resident_mb(server), memory)
            limit, crowded = _UNDER_LOAD * crowded or None, crowded_ms(storage, server, queries)
            report.row(f"{how}, {_CALLERS} callers at once: median, ms", crowded, limit)
            report.row(f"{how}, {_CALLERS} callers at once: resident, MB", resident_mb(server), memory)
    return medians


def time_orbit(database: str, entries: list[Embedded], queries: list[str], limits: Limits, report: Report) -> None:
    with empty_storage(database) as storage:
        present = 0
        for size in sorted({REAL, len(entries)}):
            at = f"{database}, {size:,}"
            grow(storage, entries[:size], present, queries, report, at)
            medians = time_searches(storage, queries, limits, 345 if size == REAL else 582, report, at)
            present, limits = size, {case: 3 * taken for case, taken in medians.items()}
        with ready(storage, reranking=True) as server:
            quiet = median_ms(server.search, queries)
            for entry in entries[:_BACKLOG]:
                server.call("/tools/result", agent_id="filer", title=entry.title, content=entry.text)
            busy = median_ms(server.search, queries)
            if not server.call("/status")["index_pending"]:
                sys.exit("The backlog was gone before the searches were.")
            report.row(f"{at}, embedding a backlog: median, ms", busy, 1.5 * quiet)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--database", choices=DATABASES, action="append")
    parser.add_argument("--entries", type=int, default=10 * REAL, help=f"the larger size, from {REAL}")
    parser.add_argument("--peers", default=sys.executable, help="a Python that has chromadb and mem0ai")
    parser.add_argument("--no-peers", dest="peers", action="store_const", const=None)
    options, scifact = parser.parse_args(), load("scifact")
    real, queries = search_vault.embedded(scifact.entries[:REAL]), [text for text, _ in scifact.queries]
    entries = [*real, *search_vault.recombined(real, options.entries - REAL)]
    report, limits = Report(), Limits()
    if options.peers:
        times = time_peers(options.peers, real, queries)
        for name, taken in times.items():
            report.row(f"{name}, {REAL:,}: median, ms", taken)
        limits = {(False, "all"): times["Chroma"], (True, "all"): times["mem0"] / 2}
    for database in options.database or DATABASES:
        time_orbit(database, entries, queries, limits, report)
    sys.exit("A target was missed." if report.missed else 0)


if __name__ == "__main__":
    main()
