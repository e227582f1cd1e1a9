"""Documents, queries and which documents answer which."""

import csv
import json
import os
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PUBLIC = ("scifact", "xquad-de", "xquad-en-long")
# Written and labelled by a model, for this project.
OWN = ("notes", "trust-close", "trust-off-topic", "recall-tuning", "recall-tuning-across")
# Nothing may be tuned to it, so it is scored only when named.
HELD_OUT = ("recall-held-out",)
# The same entries, asked about in other languages than theirs.
_ACROSS = "-across"


@dataclass(frozen=True)
class Entry:
    id: str
    text: str
    title: str = ""
    trust: str = "exploratory"


@dataclass(frozen=True)
class RetrievalSet:
    entries: list[Entry]
    # Each query, with the ids of the entries that answer it.
    queries: list[tuple[str, set[str]]]


def load(name: str) -> RetrievalSet:
    if name in PUBLIC:
        root = os.environ.get("ORBIT_TEST_DATA") or sys.exit("Set ORBIT_TEST_DATA to the folder of the test data.")
        return _beir(Path(root, "retrieval", name))
    if name.startswith("recall"):
        return _recall(name)
    rows = _table(Path(__file__).parent / "sets" / f"{name}.tsv")
    return _notes(rows) if name == "notes" else _trust(rows)


def _table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def _lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _beir(folder: Path) -> RetrievalSet:
    answers = defaultdict(set)
    for row in _table(folder / "qrels.tsv"):
        answers[row["query-id"]].add(row["corpus-id"])
    return RetrievalSet(
        [Entry(each["_id"], each["text"], each["title"]) for each in _lines(folder / "corpus.jsonl")],
        [(each["text"], answers[each["_id"]]) for each in _lines(folder / "queries.jsonl")],
    )


def _recall(name: str) -> RetrievalSet:
    data = json.loads((Path(__file__).parent / "sets" / f"{name.removesuffix(_ACROSS)}.json").read_bytes())
    questions = data["other_languages" if name.endswith(_ACROSS) else "questions"]
    return RetrievalSet(
        [Entry(each["id"], each["text"], each.get("title") or "") for each in data["entries"]],
        [(each["text"], set(each["relevant"])) for each in questions],
    )


def _notes(rows: list[dict[str, str]]) -> RetrievalSet:
    return RetrievalSet(
        [Entry(str(number), row["note"]) for number, row in enumerate(rows)],
        [(row["query"], {str(number)}) for number, row in enumerate(rows) if row["query"]],
    )


def _trust(rows: list[dict[str, str]]) -> RetrievalSet:
    """The authoritative entry is filed first, so that age is against it. `first` names the one that should lead."""
    levels = ("authoritative", "exploratory")
    return RetrievalSet(
        [Entry(f"{level}{number}", row[level], trust=level) for level in levels for number, row in enumerate(rows)],
        [(row["query"], {f"{row['first']}{number}"}) for number, row in enumerate(rows)],
    )
