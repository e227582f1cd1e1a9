"""A workspace with a past, for timing the run loop in."""

import random
from datetime import timedelta

from sqlalchemy import insert, text

from app.core.feed.reading import number_new_rows
from app.core.principal import Owner
from app.core.settings import Settings
from app.core.storage.models import FeedItem
from app.decisions.changes import file_decision
from app.decisions.schemas import DecisionCreate
from app.entries.drafts import Draft
from app.entries.editing import create_entry
from app.entries.filing import file_entry
from app.entries.schemas import EntryCreate, Filing
from app.main import open_runtime
from app.runs.acting import as_owner, owner_in
from app.tasks.adding import add_task
from app.tasks.schemas import TaskFields
from benchmarks.search_vault import give_random_vectors
from benchmarks.serving import Storage

DECISIONS, KNOWLEDGE, TASKS = 50, 200, 100
EVENTS_PER_ENTRY = 20
PROJECT = "bench"

_chance = random.Random(0)
_WORDS = ["".join(_chance.choices("etaoinshrdlucmfwyp", k=_chance.randint(2, 9))) for _ in range(20_000)]
# As in real text, a word's frequency falls with its rank.
_STREAM = _chance.choices(_WORDS, [1 / rank for rank in range(1, len(_WORDS) + 1)], k=500_000)
_ENGLISH = dict(zip(_WORDS, "the of and to a in that is it for".split(), strict=False))


def prose(chars: int, *, english: bool = False) -> str:
    """In no language, which is the slowest to index. With `english`, its commonest words are those of English."""
    start = _chance.randrange(len(_STREAM) - chars)
    words = _STREAM[start : start + chars // 3]
    words = [_ENGLISH.get(word, word) for word in words] if english else words
    return ". ".join(" ".join(words[at : at + 14]) for at in range(0, len(words), 14))[:chars]


def agent_state() -> dict[str, object]:
    """About 1 KB, and different each time."""
    return {"cursor": prose(40), "seen": [prose(45) for _ in range(20)]}


def fill(storage: Storage, entries: int) -> None:
    """Entries go through the real services, but get random vectors: embedding them would take an hour."""
    settings = Settings(home=storage.home, database_url=storage.database_url)
    with open_runtime(settings) as runtime:
        for first in range(0, entries - KNOWLEDGE, 200):
            with runtime.database.write() as session:
                session.now -= timedelta(days=60 * (1 - first / entries) + 2)
                project = owner_in(
                    session, Owner("benchmark"), PROJECT if first % 1000 == 0 else f"project-{first % 7}"
                ).project
                for _ in range(200):
                    file_entry(
                        session,
                        as_owner(Owner("benchmark"), project),
                        Draft.of(Filing(content=prose(900), title=prose(40))),
                    )
                event = {"kind": "event", "level": "info", "project": project, "created_at": session.now}
                rows = [
                    event
                    | {"text": prose(60), "agent_id": f"past-{number % 50}", "run_key": f"run_{first}_{number // 20}"}
                    for number in range(200 * EVENTS_PER_ENTRY)
                ]
                session.connection().execute(insert(FeedItem), rows)
        with runtime.database.write() as session:
            for _ in range(DECISIONS):
                file_decision(session, as_owner(Owner("benchmark")), DecisionCreate(text=prose(80)))
            for _ in range(KNOWLEDGE):
                create_entry(
                    session, Owner("benchmark"), EntryCreate(content=prose(300), title=prose(40), trust="authoritative")
                )
            for _ in range(TASKS):
                add_task(session, as_owner(Owner("benchmark"), PROJECT), TaskFields(title=prose(60), project=PROJECT))
        give_random_vectors(runtime)
        number_new_rows(runtime)
        if storage.database_url:
            with runtime.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                connection.execute(text("VACUUM ANALYZE"))
