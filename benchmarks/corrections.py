"""How many of the items that repeat a corrected value get marked, and how many marks are wrong.

python -m benchmarks.corrections [NAME | FILE] [--show] [--no-model]

A set's facts, items and background all go into one workspace. The owner then makes each correction in turn. No item
cites anything, so every mark comes from its words. A mark on an item not labelled for that correction is wrong.
"""

import argparse
import csv
import io
import math
import sys
from collections import Counter
from typing import Any

from sqlalchemy import select

from app.access.key_files import ensure_key_files
from app.citations.models import STANDING, Correction, Mark
from app.conflicts.judging import chosen_conflict_model, inference_model
from app.core.background.jobs import work_once
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.corrections.judging import judge_repeat
from app.corrections.marking import mark_outdated
from app.decisions.changes import file_decision, update_decision
from app.decisions.schemas import DecisionCreate, DecisionUpdate
from app.entries.editing import create_entry, update_entry
from app.entries.schemas import EntryCreate, EntryUpdate
from app.index.meaning.loaded_models import Meaning
from app.main import open_runtime
from app.runs.acting import as_owner
from app.tables.jobs import index_stale_parts
from benchmarks.correction_sets import read_set
from benchmarks.serving import empty_storage
from web.demo import Demo, DemoClock

_LEAST_MARKED, _MOST_WRONG = 0.85, 0.05


def file_item(caller: Demo, item: dict[str, Any], number: int) -> str:
    text, title = item["text"], item.get("title") or None
    calls: dict[str, tuple[str, dict[str, Any]]] = {
        "result": ("result", {"content": text, "title": title, "ref": f"item-{number}"}),
        "decision": ("decide", {"text": text}),
        "file": ("file_put_text", {"content": text, "name": title, "ref": f"item-{number}"}),
        "table": ("table_write", {"title": title, "table_ref": f"item-{number}"}),
    }
    tool, arguments = calls[item["kind"]]
    if item["kind"] == "table":
        arguments["rows"] = list(csv.DictReader(io.StringIO(text.strip()), restkey="more"))
    return str(caller.call(item["agent"], tool, project=item["project"], **arguments)["id"])


def file_fact(caller: Demo, case: dict[str, Any]) -> str:
    if case["kind"] == "decision":
        wanted = DecisionCreate(text=case["before"], scope=case["project"] and f"project:{case['project']}")
        return caller.runtime.write(file_decision, as_owner(caller.owner), wanted).id
    entry = EntryCreate(content=case["before"], trust="authoritative", project=case["project"])
    return caller.runtime.write(create_entry, caller.owner, entry).id


def correct(caller: Demo, fact_id: str, after: str) -> set[str]:
    """Returns what it marked."""
    runtime = caller.runtime
    if fact_id.startswith("dec_"):
        runtime.write(update_decision, caller.owner, fact_id, DecisionUpdate(text=after))
    else:
        runtime.write(update_entry, caller.owner, fact_id, EntryUpdate(content=after))
    work_once(runtime, mark_outdated)
    while work_once(runtime, judge_repeat):
        pass
    with runtime.database.read() as session:
        marked = select(Mark.item_id).filter_by(state=STANDING).join(Correction)
        return set(session.scalars(marked.where(Correction.subject_id == fact_id)))


def score(runtime: Runtime, labelled: dict[str, Any], show: bool) -> Counter[str]:
    caller, cases, counts = Demo(runtime, DemoClock()), labelled["corrections"], Counter[str]()
    facts = [file_fact(caller, case) for case in cases]
    everything = [
        *((None, item) for item in labelled["background"]),
        *((c, item) for c in cases for item in c["items"]),
    ]
    filed = {file_item(caller, item, number): (case, item) for number, (case, item) in enumerate(everything)}
    while work_once(runtime, index_stale_parts):
        pass
    for fact_id, case in zip(facts, cases, strict=True):
        marked = correct(caller, fact_id, case["after"])
        wanted = {each for each, (its, item) in filed.items() if its is case and item["repeats_old_value"]}
        counts.update(right=len(marked & wanted), missed=len(wanted - marked), wrong=len(marked - wanted))
        for each in sorted(marked ^ wanted) if show else ():
            text = filed[each][1]["text"] if each in filed else "another corrected fact"
            print(f"{'Missed' if each in wanted else 'Wrong'}: {case['before']!r}: {text!r}")
    print(f"{len(cases)} corrections, {len(everything)} items")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="tuning", help="A file, or NAME of sets/corrections-NAME.json.")
    parser.add_argument("--show", action="store_true", help="Print each mistake. Never tune on those of held-out.")
    parser.add_argument("--no-model", action="store_true", help="Go by words alone. Only wrong marks then fail it.")
    options = parser.parse_args()
    labelled = read_set(options.set)
    with empty_storage("sqlite") as storage:
        changes = vars(storage) | ({"embedding_model": "none"} if options.no_model else {})
        with open_runtime(Settings.load(home=storage.home).model_copy(update=changes)) as runtime:
            ensure_key_files(runtime)
            if (loading := runtime.component(Meaning).embedder) and not loading.within(math.inf):
                sys.exit(f"Cannot load the embedding model: {loading.problem}.")
            if chosen_conflict_model(runtime.settings) and not inference_model(runtime, math.inf):
                sys.exit("Cannot load the inference model.")
            counts = score(runtime, labelled, options.show)
    right, repeating, marks = counts["right"], counts["right"] + counts["missed"], counts["right"] + counts["wrong"]
    print(f"Marked: {right} of {repeating} ({right / repeating:.1%}; target at least {_LEAST_MARKED:.0%})")
    print(f"Wrong: {marks - right} of {marks} ({1 - right / marks:.1%}; target at most {_MOST_WRONG:.0%})")
    sys.exit((right / repeating < _LEAST_MARKED and not options.no_model) or 1 - right / marks > _MOST_WRONG)


if __name__ == "__main__":
    main()
