"""A month of a dozen agents' work: one run and twenty events for each entry."""

import random
from datetime import datetime, timedelta
from itertools import islice

from sqlalchemy import insert, text

from app.agents.models import Agent
from app.agents.schemas import AgentUpdate
from app.briefing.periods import note_look
from app.core.feed.reading import number_new_rows
from app.core.principal import AgentPrincipal, Owner
from app.core.runtime import Runtime
from app.core.storage.models import FeedItem
from app.core.storage.session import Session
from app.decisions.changes import file_decision
from app.decisions.schemas import DecisionCreate
from app.entries.drafts import Draft
from app.entries.editing import create_entry
from app.entries.filing import file_entry
from app.entries.schemas import EntryCreate, Filing
from app.inbox.service import file_old_items
from app.messages.schemas import MessageCreate
from app.messages.sending import send_message
from app.projects.service import ensure_project
from app.roster.service import update_agent
from app.runs.acting import Actor, as_owner
from app.runs.lifecycle import close_run, open_run
from app.runs.receipts import Line, add_to_receipt
from app.runs.spans import sum_runs

DAYS, AGENTS, EVENTS_PER_ENTRY = 30, 12, 20
_BATCH = 250
_EVENT = insert(FeedItem)
_KEY = AgentPrincipal("key", role="agent")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


class Writer:
    """Made-up words with the frequencies of real ones."""

    def __init__(self, seed: int = 1) -> None:
        self.chance = random.Random(1)
        self.words = ["".join(self.chance.choices(_SYLLABLES, k=self.chance.randint(2, 4))) for _ in range(20_000)]
        self.chance.seed(seed)

    def sentence(self, length: int = 12) -> str:
        return " ".join(self.words[int(len(self.words) ** self.chance.random()) - 1] for _ in range(length)) + "."

    def report(self, paragraphs: int = 3) -> str:
        body = (f"{self.sentence(20)} **{self.sentence(4)}** {self.sentence(16)}" for _ in range(paragraphs))
        return "\n\n".join([f"# {self.sentence(6)}", *body, f"- {self.sentence()}\n- {self.sentence()}"])


def common_words() -> str:
    return " ".join(Writer().words[rank] for rank in (0, 30, 400))


def fill(runtime: Runtime, entries: int) -> None:
    """Through the services, but for the events, which are inserted as `orbit_event` would leave them."""
    writer, end = Writer(), runtime.clock()
    start = end - timedelta(days=DAYS)
    with runtime.database.write() as session:
        session.now = start
        given = _set_up(session, writer)
        note_look(session, end - timedelta(days=1), start)
    numbers = iter(range(entries))
    while batch := list(islice(numbers, _BATCH)):
        with runtime.database.write() as session:
            for number in batch:
                _run(session, writer, number, start + (end - start) * (number / entries), given)
    with runtime.database.write() as session:
        create_entry(
            session, Owner("benchmark"), EntryCreate(content=writer.report(), ref="fact-0", trust="authoritative")
        )
        for _ in range(2):
            create_entry(
                session, Owner("benchmark"), EntryCreate(content=writer.report(7_000)[:2_000_000], ref="longest")
            )
    file_old_items.function(runtime)
    sum_runs.function(runtime)
    number_new_rows(runtime)
    if runtime.database.is_postgres:
        # What autovacuum would have done during the month.
        with runtime.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))


def _set_up(session: Session, writer: Writer) -> set[Line]:
    for number in range(AGENTS):
        session.add(Agent(id=f"agent-{number}", stage="live", created_at=session.now))
        session.flush()
        profile = {"department": f"team-{number % 3}", "project": f"project-{number % 5}", "schedule": "@yearly"}
        for _ in range(3):
            change = AgentUpdate.parse(profile | {"instructions": writer.report(), "timeout_seconds": 86_400})
            update_agent(session, Owner("benchmark"), f"agent-{number}", change)
    facts = (EntryCreate(content=writer.report(1), ref=f"fact-{number}", trust="authoritative") for number in range(10))
    decisions = [
        file_decision(session, as_owner(Owner("benchmark")), DecisionCreate(text=writer.sentence())) for _ in range(25)
    ]
    knowledge = {("entry", create_entry(session, Owner("benchmark"), fact).id, 1) for fact in facts}
    return knowledge | {("decision", decision.id, 1) for decision in decisions}


def _run(session: Session, writer: Writer, number: int, at: datetime, given: set[Line]) -> None:
    session.now, agent = at, session.get_one(Agent, f"agent-{number % AGENTS}")
    project = ensure_project(session, Owner("benchmark"), agent.project or "")
    run = open_run(session, Owner("benchmark"), agent, project, None, writer.sentence(5), "cron")
    add_to_receipt(session, run, agent.instructions_version, given)
    shared = {"kind": "event", "agent_id": agent.id, "project": project, "run_key": run.id, "created_at": at}
    session.connection().execute(_EVENT, [shared | {"text": writer.sentence(6), "level": "info"}] * EVENTS_PER_ENTRY)
    actor = Actor(agent.id, project, _KEY.named(agent.id), agent, run)
    file_entry(
        session, actor, Draft.of(Filing(content=writer.report(), trust=None if number % 50 else "authoritative"))
    )
    if number % 53 == 0:
        send_message(
            session, as_owner(Owner("benchmark")), MessageCreate(to=f"agent:{agent.id}", text=writer.sentence())
        )
    run.summary, run.cost_usd = writer.sentence(8), 0.05
    close_run(session, actor.by, agent, run, failed=number % 97 == 0)
