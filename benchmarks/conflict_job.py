"""The CPU time of one background conflict check: a 2 KB result against a vault of decisions and knowledge.

python -m benchmarks.conflict_job [--decisions 50] [--knowledge 200] [--database sqlite] [--profile]
"""

import argparse
import cProfile
import random
import statistics
import time

from app.conflicts.jobs import check_for_conflicts
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.decisions.changes import file_decision
from app.decisions.schemas import DecisionCreate
from app.entries.editing import create_entry
from app.entries.schemas import EntryCreate
from app.main import open_runtime
from app.runs.acting import as_owner
from benchmarks.conflicts import read_pairs
from benchmarks.serving import DATABASES, empty_storage

RESULTS, RESULT_CHARS, KNOWLEDGE_CHARS = 40, 2000, 600


def fill(runtime: Runtime, decisions: int, knowledge: int) -> list[str]:
    """Both sides share their words, and each sentence names its own case, so that much is near and little conflicts."""
    chooser, pairs = random.Random(1), [pair for pair in read_pairs() if pair.split == "training"]

    def text(side: str, chars: int) -> str:
        written = ""
        while len(written) < chars:
            written += f"{getattr(chooser.choice(pairs), side).rstrip('.')} for account K{chooser.randrange(10**6)}. "
        return written

    with runtime.database.write() as session:
        for _ in range(decisions):
            file_decision(session, as_owner(Owner("benchmark")), DecisionCreate(text=text("existing", 60)))
        for _ in range(knowledge):
            create_entry(
                session,
                Owner("benchmark"),
                EntryCreate(content=text("existing", KNOWLEDGE_CHARS), trust="authoritative"),
            )
        results = (EntryCreate(content=text("new", RESULT_CHARS), trust="exploratory") for _ in range(RESULTS + 1))
        return [create_entry(session, Owner("benchmark"), result).id for result in results]


def milliseconds(runtime: Runtime, entry_id: str) -> float:
    began = time.thread_time()
    check_for_conflicts.handler(runtime, entry_id)
    return (time.thread_time() - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=50)
    parser.add_argument("--knowledge", type=int, default=200)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--profile", action="store_true", help="Also show where the time goes.")
    options = parser.parse_args()
    with empty_storage(options.database) as storage:
        changes = vars(storage) | {"embedding_model": "none", "conflict_model": "none"}
        with open_runtime(Settings.load(home=storage.home).model_copy(update=changes)) as runtime:
            results = fill(runtime, options.decisions, options.knowledge)
            first, *later = (milliseconds(runtime, each) for each in results)
            print(f"CPU a check: median {statistics.median(later):.1f} ms, worst {max(later):.1f} ms")
            print(f"The first after a start: {first:.0f} ms")
            if options.profile:
                with cProfile.Profile(time.thread_time) as profile:
                    for each in results:
                        check_for_conflicts.handler(runtime, each)
                profile.print_stats("cumulative")


if __name__ == "__main__":
    main()
