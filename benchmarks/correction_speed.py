"""How long a correction and its marks take in a large vault, and what `news` adds to `orbit_event`.

python -m benchmarks.correction_speed [--entries 50000] [--database sqlite]
"""

import argparse
import os
import random
import statistics
import sys
import time

from sqlalchemy import delete

from app.conflicts.detector.inference import DEFAULT_MODEL
from app.core.principal import Owner
from app.core.settings import Settings
from app.core.storage.models import Job
from app.entries.editing import create_entry
from app.entries.schemas import EntryCreate
from app.main import open_runtime
from benchmarks.search_speed import Report
from benchmarks.serving import DATABASES, Served, Storage, empty_storage, serving

_CALLS, _PER_TRANSACTION, _REPEATS = 1_500, 500, 100
# From a value that nothing else holds to one that most entries do. Each has its sentence, and one that repeats it.
_CORRECTIONS = {
    "a version": ("Acme uses python-dotenv {}.", "1.2.2", "1.2.4", "Acme pins python-dotenv at v1.2.2."),
    "a price": ("The Team plan costs {} a month.", "$99", "$129", "I quoted Team at 99 dollars per month."),
    "a small number": ("Failed uploads are retried {} times.", "3", "5", "A failed upload is retried three times."),
}
_SENTENCES = (
    "{name} asked about the {thing} on day {small}, and we answered within {small} hours.",
    "The {thing} for {name} came to ${large}, which is {small}% more than planned.",
    "We checked {large} records of the {thing} and found {small} that need another look.",
    "{name} wants the {thing} ready before their next review.",
    "Nothing has changed in the {thing} since the last run.",
)
_NAMES = ("Acme", "Brightside", "Corvid", "Dorset", "Fenwick", "Globex", "Halden", "Marlin")
_THINGS = ("invoice", "plan", "report", "upload", "contract", "migration", "campaign", "forecast", "backlog", "audit")


def fill(storage: Storage, entries: int) -> None:
    chooser, owner = random.Random(1), Owner("benchmark")
    repeats = [each[-1] for each in _CORRECTIONS.values()] * _REPEATS

    def sentence() -> str:
        words = {"name": chooser.choice(_NAMES), "thing": chooser.choice(_THINGS)}
        return chooser.choice(_SENTENCES).format(small=chooser.randrange(1, 30), large=chooser.randrange(2000), **words)

    changes = vars(storage) | {"embedding_model": "none", "conflict_model": "none"}
    with open_runtime(Settings.load(home=storage.home).model_copy(update=changes)) as runtime:
        for first in range(0, entries, _PER_TRANSACTION):
            with runtime.database.write() as session:
                for number in range(first, min(first + _PER_TRANSACTION, entries)):
                    text = " ".join([*(sentence() for _ in range(8)), *repeats[number : number + 1]])
                    create_entry(session, owner, EntryCreate(content=text, title=f"Report {number}"))
                # The checks for conflicts of so many new entries are no part of what is measured.
                session.execute(delete(Job))


def time_corrections(served: Served, report: Report) -> None:
    for number, (name, (sentence, old, new, _)) in enumerate(_CORRECTIONS.items()):
        fact = {"ref": f"fact-{number}", "trust": "authoritative"}
        fact_id = served.call("/entries", content=sentence.format(old), **fact)["id"]
        while served.call("/status")["index_pending"]:
            time.sleep(0.2)
        began = time.perf_counter()
        served.call("/entries", content=sentence.format(new), **fact)
        report.row(f"Correcting {name}: the call, ms", (time.perf_counter() - began) * 1000)
        while not (items := served.call(f"/inbox?kind=outdated&subject_id={fact_id}")["items"]):
            time.sleep(0.1)
        report.row(
            f"… until its {items[0]['detail']['count']} marks are set, s", time.perf_counter() - began, at_most=5
        )


def time_news(served: Served, report: Report) -> None:
    """With `news: false` the same call does not look for any."""
    run_id = served.call("/tools/heartbeat", agent_id="scout", status="running")["run_id"]
    seconds: dict[bool, list[float]] = {True: [], False: []}
    for news in [True, False] * _CALLS:
        began = time.perf_counter()
        served.call("/tools/event", agent_id="scout", run_id=run_id, message="Working", news=news)
        seconds[news].append(time.perf_counter() - began)
    with_news, without = (statistics.median(seconds[each]) for each in (True, False))
    report.row("orbit_event, ms", with_news * 1000)
    report.row("… of which news adds, %", (with_news / without - 1) * 100, at_most=10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=50_000)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    options = parser.parse_args()
    # Embedding so many entries would take too long. The inference model is the slow part of marking.
    os.environ |= {"ORBIT_EMBEDDING_MODEL": "none", "ORBIT_CONFLICT_MODEL": DEFAULT_MODEL}
    with empty_storage(options.database) as storage:
        fill(storage, options.entries)
        with serving(storage) as served:
            report = Report()
            time_corrections(served, report)
            time_news(served, report)
    sys.exit(report.missed)


if __name__ == "__main__":
    main()
