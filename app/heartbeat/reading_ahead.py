"""All that an opening heartbeat reads whatever it finds, fetched from Postgres in one round trip."""

from app.asks.answers import UNHEARD
from app.core.storage.prepared import read_ahead
from app.core.storage.session import Session
from app.heartbeat.candidates import CONCLUSIONS, DECISIONS, KNOWLEDGE_IDS, PREVIOUS_RUN, TASKS_OFFERED
from app.heartbeat.changes import CHANGED
from app.heartbeat.task_warnings import ANY_ELSEWHERE
from app.inbox.problems import STANDING_PROBLEMS
from app.messages.delivery import UNANSWERED, WAITING
from app.projects.service import PROJECT_SLUGS
from app.runs.acting import Actor
from app.runs.state import KEPT_STATE
from app.tasks.ready import best_tasks

_READS = (
    ANY_ELSEWHERE,
    KEPT_STATE,
    DECISIONS,
    KNOWLEDGE_IDS,
    WAITING,
    CHANGED,
    UNHEARD,
    PREVIOUS_RUN,
    best_tasks(TASKS_OFFERED),
    PROJECT_SLUGS,
    UNANSWERED,
    CONCLUSIONS,
    STANDING_PROBLEMS,
)


def read_context_ahead(session: Session, actor: Actor) -> None:
    whose = {"agent": actor.name, "assignee": f"agent:{actor.name}", "run": actor.run_key, **actor.numbered_scopes}
    where = {"project": actor.project, "in_project": actor.project, "archived": False}
    read_ahead(session, _READS, now=session.now, **whose, **where)
