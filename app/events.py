"""What can happen in Orbit, a class for each. `publish` puts an event in the feed and tells its listeners.

Kinds and the keys of `data` are stored, and users read them in the stream, so neither may change.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar, dataclass_transform

from sqlalchemy import delete

from app.core.credentials.finding import Credential
from app.core.feed.reading import FEED_TOPIC
from app.core.home import remove_schema_copies
from app.core.principal import Owner, Principal
from app.core.storage.models import FeedItem, Job
from app.core.storage.prepared import inserting
from app.core.storage.session import Session
from app.core.tools.repeats import erase_answers

# The fields whose key in a feed row's `data` is not their name.
DATA_KEYS = {"item_kind": "kind", "what": "kind", "sender": "from"}
_COLUMNS = ("text", "subject_id", "agent_id", "project", "run_key", "level")


@dataclass_transform(frozen_default=True, kw_only_default=True)
class _Frozen:
    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str = "", kw_only: bool = True) -> None:
        cls.kind = kind
        # An event that adds no field inherits its methods. Making them takes a millisecond of each start.
        if inspect.get_annotations(cls):
            dataclass(frozen=True, kw_only=kw_only)(cls)


class Event(_Frozen, kw_only=False):
    by: Principal
    # The line that the Activity page shows.
    text: str
    subject_id: str | None = None
    # The agent that it is about, which need not be who did it.
    agent_id: str | None = None
    project: str | None = None
    run_key: str | None = None
    level: str = "info"


class KeyCreated(Event, kind="key.created"): ...


class KeyRevoked(Event, kind="key.revoked"): ...


class SignInChanged(Event, kind="sign_in.changed"): ...


class AccessAnswered(Event, kind="oauth.answered"): ...


class DestinationChanged(Event, kind="destination.changed"): ...


class BriefingScheduled(Event, kind="briefing.scheduled"): ...


class ProjectChanged(Event, kind="project.changed"): ...


class PriceChanged(Event, kind="price.changed"): ...


class AgentCreated(Event, kind="agent.created"): ...


class AgentChanged(Event, kind="agent.changed"):
    fields: list[str]


class PingUrlChanged(Event, kind="agent.ping_url"): ...


class InstructionsChanged(Event, kind="instructions.changed"): ...


class Renamed(Event, kind="moved"):
    what: str
    old: str
    new: str


class RunEvent(Event):
    status: str


class RunOpened(RunEvent, kind="run.opened"): ...


class RunReopened(RunEvent, kind="run.reopened"): ...


class RunCostReported(RunEvent, kind="run.cost"): ...


class RunClosed(RunEvent, kind="run.closed"): ...


class RunWentSilent(RunEvent, kind="run.incomplete"): ...


class Logged(Event, kind="event"): ...


class EntryFiled(Event, kind="entry.filed"):
    version: int
    trust: str
    pending_review: bool


class ProposalDisplaced(Event, kind="entry.displaced"):
    item_id: str


class EntryChanged(Event, kind="entry.changed"):
    version: int
    status: str
    trust: str


class DecisionEvent(Event):
    version: int
    status: str
    scope: str


class DecisionFiled(DecisionEvent, kind="decision.filed"): ...


class DecisionChanged(DecisionEvent, kind="decision.changed"): ...


class MessageSent(Event, kind="message.sent"):
    sender: str
    to: str
    recipients: list[str]


class TaskEvent(Event):
    status: str
    assignee: str


class TaskAdded(TaskEvent, kind="task.added"): ...


class TaskClaimed(TaskEvent, kind="task.claimed"): ...


class TaskChanged(TaskEvent, kind="task.changed"):
    fields: list[str]


class TaskFinished(TaskEvent, kind="task.finished"):
    entry_id: str | None


class TaskReady(TaskEvent, kind="task.ready"): ...


class AskOpened(Event, kind="ask.opened"):
    task_id: str | None


class AskEnded(Event, kind="ask.ended"):
    item_id: str
    status: str
    option: str | None


class FileStored(Event, kind="file.stored"):
    ref: str
    version: int


class FileChanged(Event, kind="file.changed"): ...


class FileRead(Event, kind="file.read"): ...


class FileShared(Event, kind="file.shared"): ...


class TableWritten(Event, kind="table.written"):
    ref: str
    version: int


class TableChanged(Event, kind="table.changed"): ...


class InboxOpened(Event, kind="inbox.opened"):
    item_id: str
    item_kind: str


class InboxResolved(Event, kind="inbox.resolved"):
    item_id: str
    item_kind: str
    resolution: str | None


class InboxReopened(InboxResolved, kind="inbox.reopened"): ...


class ProblemRaised(Event, kind="problem.raised"):
    item_id: str
    item_kind: str
    notify: bool


class ProblemCleared(Event, kind="problem.cleared"):
    item_id: str
    kinds: list[str]
    notify: bool


class WakeRequested(Event, kind="wake.requested"): ...


class WakeFailed(Event, kind="wake.failed"): ...


class RunnerChanged(Event, kind="runner.changed"): ...


class MacChanged(Event, kind="mac.changed"): ...


class CredentialsIndexed(Event, kind="secret.indexed"):
    found: tuple[Credential, ...]


class Purged(Event, kind="purged"): ...


class OrbitResumed(Event, kind="orbit.resumed"):
    since: str


E = TypeVar("E", bound=Event)
Listener = tuple[type[Event], Callable[[Session, Any], None]]


def on(event: type[E], listener: Callable[[Session, E], None]) -> Listener:
    """How a feature reacts to one below it. A listener runs in the publisher's transaction, so keep it short."""
    return event, listener


def publish(session: Session, event: Event) -> int:
    """Returns the id of the event's row in the feed."""
    fields = vars(event).copy()
    by, row = fields.pop("by"), {name: fields.pop(name) for name in _COLUMNS}
    row["data"] = {DATA_KEYS.get(name, name): value for name, value in fields.items()} or None
    item_id: int = inserting(FeedItem, returning_id=True).scalar(
        session, kind=event.kind, principal=by.label, key_id=by.key_id, position=None, created_at=session.now, **row
    )
    session.signal(FEED_TOPIC)
    tell_listeners(session, event)
    return item_id


def tell_listeners(session: Session, event: Event) -> None:
    """Without a row in the feed: for what other features act on, but the owner need not see."""
    for listener in session.wiring.listeners[type(event)]:
        listener(session, event)


def publish_purge(session: Session, owner: Owner, kind: str, subject_id: str) -> None:
    """Have every feature erase its copies of a subject's text."""
    session.execute(delete(FeedItem).where(FeedItem.subject_id == subject_id))
    session.execute(delete(Job).where(Job.subject_id == subject_id))
    publish(session, Purged(owner, f"Purged: one {kind}", subject_id))
    erase_answers(session, subject_id)
    remove_schema_copies(session.settings)
    session.has_erased = session.has_purged = True
