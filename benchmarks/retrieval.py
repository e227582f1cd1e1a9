"""Search quality: files each set through a running server, waits for the embedding, and asks every query.

    python -m benchmarks.retrieval [--database sqlite] [--set scifact] [--keep FOLDER]

The public sets come from ORBIT_TEST_DATA. ORBIT_EMBEDDING_MODEL and ORBIT_RERANKER_MODEL choose other models.
"""

import argparse
import json
import math
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean

from benchmarks.retrieval_sets import HELD_OUT, OWN, PUBLIC, RetrievalSet, load
from benchmarks.serving import DATABASES, Served, Storage, empty_storage, serving

TARGETS = {"scifact": 0.76, "xquad-de": 0.96, "xquad-en-long": 0.99}


def ndcg(found: list[str], answers: set[str]) -> float:
    gains = [1 / math.log2(place + 2) for place in range(10)]
    return sum(gain for gain, id in zip(gains, found, strict=False) if id in answers) / sum(gains[: len(answers)])


def wait_until_ready(server: Served) -> None:
    server.wait_until_embedded()
    while (state := server.call("/status")["search"].get("reranker_state")) == "loading":
        time.sleep(0.2)
    if state == "unavailable":
        sys.exit("The reranker did not load.")


def file_entries(server: Served, name: str, data: RetrievalSet) -> dict[str, str]:
    """The set's id for each of Orbit's."""
    ids = {}
    for entry in data.entries:
        filing = {"content": entry.text, "title": entry.title or None, "trust": entry.trust, "project": name}
        if entry.trust == "authoritative":
            ids[server.call("/entries", **filing)["id"]] = entry.id
        else:
            ids[server.call("/tools/result", agent_id="filer", **filing)["id"]] = entry.id
    return ids


def measure(server: Served, home: Path, name: str, data: RetrievalSet) -> tuple[float, float]:
    """nDCG@10, and the share of queries whose first hit is an answer."""
    filed = home / f"{name}.json"
    if not filed.exists():
        filed.write_text(json.dumps(file_entries(server, name, data)))
    ids = json.loads(filed.read_text())
    wait_until_ready(server)
    results = [([ids[hit["id"]] for hit in server.search(text, project=name)], right) for text, right in data.queries]
    return fmean(ndcg(*each) for each in results), fmean(bool(right & set(found[:1])) for found, right in results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--database", choices=DATABASES, action="append")
    parser.add_argument("--set", choices=(*OWN, *HELD_OUT, *PUBLIC), action="append")
    parser.add_argument("--keep", type=Path, help="a home for SQLite, in which a later run finds the sets embedded")
    options, missed = parser.parse_args(), False
    print("| Database | Set | Entries | Queries | nDCG@10 | Target | Right first |\n|---|---|---|---|---|---|---|")
    for database in options.database or DATABASES:
        kept = database == "sqlite" and options.keep
        with (
            nullcontext(Storage(kept, None)) if kept else empty_storage(database) as storage,
            serving(storage) as server,
        ):
            for name in options.set or (*OWN, *PUBLIC):
                data = load(name)
                quality, first = measure(server, storage.home, name, data)
                missed |= quality < TARGETS.get(name, 0)
                sizes = f"{len(data.entries):,} | {len(data.queries):,}"
                print(f"| {database} | {name} | {sizes} | {quality:.3f} | {TARGETS.get(name, '')} | {first:.3f} |")
                sys.stdout.flush()
    sys.exit("A target was missed." if missed else 0)


if __name__ == "__main__":
    main()
