"""What there is to start an agent for, and which of it needs the owner's approval first."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, exists, func, or_, select, true
from sqlalchemy.orm import aliased

from app.agents.models import Agent
from app.agents.service import scopes_of
from app.asks.models import Ask
from app.core.arguments.slugs import EVERYONE, OWNER, split_scope
from app.core.principal import ORBIT
from app.core.storage.session import Session
from app.messages.models import Delivery, Message
from app.projects.service import is_over_budget
from app.runners.limits import why_not_started
from app.runners.models import OFFLINE_AFTER, Cause, Launch, Posting, Runner
from app.runners.schemas import Reason
from app.runs.membership import agents_in, current_scope
from app.runs.models import Run, RunItem
from app.tasks.models import Note, Task
from app.tasks.ready import IN_QUEUE

MOST_STARTS = 3
# After this many runs in a row that each started the next by a message, the owner is asked.
MOST_HOPS = 5


@dataclass(frozen=True)
class Next:
    reason: Reason
    subject_id: str | None = None


@dataclass
class Queue:
    """Of one agent on one runner."""

    session: Session
    posting: Posting
    agent: Agent

    @classmethod
    def of(cls, session: Session, posting: Posting) -> "Queue":
        return cls(session, posting, session.get_one(Agent, posting.agent_id))

    @property
    def is_resting(self) -> bool:
        held = self.posting.held_until is not None and self.posting.held_until > self.session.now
        if held or self.agent.paused or self.agent.archived or is_over_budget(self.session, self.posting.project):
            return True
        return why_not_started(self.session, self.posting, self.agent) is not None

    def next(self) -> Next | None:
        return None if self.is_resting else next(self._startable(), None)

    def _startable(self) -> Iterator[Next]:
        session, posting = self.session, self.posting
        at_work = session.scalars(self._live(Launch.reason).where(Launch.agent_id == self.agent.id)).all()
        if set(at_work) <= {"task"}:
            if posting.run_now_at:
                yield Next("run_now")
            if posting.next_at and posting.next_at <= session.now:
                yield Next("schedule")
        tasks = self.tasks().where(self.task_is_accepted(), ~self._is_still_running(), ~self._belongs_elsewhere())
        yield from (Next("task", task.id) for task in session.scalars(tasks.limit(1)).all())
        # A run that is at work may be given these, or have them already.
        if not at_work:
            yield from (Next("answer", ask.id) for ask in session.scalars(self.answers().limit(1)).all())
            messages = self.messages().where(self.message_is_accepted(), ~self.message_is_in_a_loop())
            yield from (Next("message", message.id) for message in session.scalars(messages.limit(1)).all())

    def tasks(self) -> Select[Task]:
        scopes = scopes_of(self.agent.id, self.agent, self.posting.project, self.posting.surface)
        ready = select(Task).where(IN_QUEUE, Task.project == self.posting.project, Task.assignee.in_(scopes))
        return ready.outerjoin(Cause, self.is_cause(Task.id)).order_by(Task.place, Task.id)

    def messages(self) -> Select[Message]:
        """Not the owner's verdicts: filing fifty results should not start fifty runs."""
        waiting = select(Message).join(Delivery).where(Delivery.agent_id == self.agent.id)
        waiting = waiting.where(Delivery.acknowledged_at.is_(None), Message.about.is_(None))
        waiting = waiting.where(Message.project.is_(None) | (Message.project == self.posting.project))
        waiting = waiting.outerjoin(Cause, self.is_cause(Message.id))
        return waiting.where(func.coalesce(Cause.starts, 0) < MOST_STARTS).order_by(Message.sent_at, Message.id)

    def answers(self) -> Select[Ask]:
        """The answer about an unfinished task starts it as a task. One about a finished task matters only if unseen."""
        ended = select(Ask).filter_by(agent_id=self.agent.id, project=self.posting.project, acknowledged_at=None)
        handed_in = exists().where(Task.id == Ask.task_id, Task.status.in_(["done", "in_review"]))
        seen = exists().where(
            RunItem.subject_id == Ask.id, RunItem.relation == "answer", RunItem.run_key == Ask.run_key
        )
        ended = ended.where(Ask.status != "pending", Ask.task_id.is_(None) | (handed_in & ~seen))
        ended = ended.outerjoin(Cause, self.is_cause(Ask.id))
        return ended.where(func.coalesce(Cause.starts, 0) < MOST_STARTS).order_by(Ask.id)

    def is_cause(self, subject_id: SQLColumnExpression[str]) -> ColumnElement[bool]:
        return (Cause.subject_id == subject_id) & (Cause.agent_id == self.agent.id)

    def task_is_accepted(self) -> ColumnElement[bool]:
        added_by_one_of_ours = self.accepts(Task.created_by) | Cause.approved_through.is_not(None)
        return added_by_one_of_ours & ~self.has_outside_note(after=Cause.approved_through)

    def has_outside_note(self, after: SQLColumnExpression[int | None]) -> ColumnElement[bool]:
        """An edit leaves a note too."""
        later = exists().where(Note.task_id == Task.id, Note.id > func.coalesce(after, 0), ~self.accepts(Note.author))
        return later.correlate(Task, Cause)

    def message_is_accepted(self) -> ColumnElement[bool]:
        return self.accepts(Message.sender) | Cause.approved_through.is_not(None)

    def message_is_in_a_loop(self) -> ColumnElement[bool]:
        far = exists().where(Launch.run_key == Message.run_key, Launch.hops >= MOST_HOPS)
        return far & Cause.approved_through.is_(None)

    def accepts(self, author: SQLColumnExpression[str]) -> ColumnElement[bool]:
        return true() if self.senders is None else author.in_(self.senders)

    @cached_property
    def senders(self) -> list[str] | None:
        """None is everyone."""
        if EVERYONE in self.posting.accept_from:
            return None
        senders = [self.agent.id]
        for each in self.posting.accept_from:
            scope = each if each == OWNER else current_scope(self.session, ORBIT, each)
            kind, name = split_scope(scope)
            senders += [name or OWNER] if kind in (OWNER, "agent") else agents_in(self.session, ORBIT, scope)
        return senders

    def _live(self, column: SQLColumnExpression[str | None]) -> Select[str | None]:
        """Of the runs whose process may exist. One that cannot reach Orbit for its whole lease ends itself."""
        runner_is_there = exists().where(Runner.id == Launch.runner_id, self._is_online())
        unended = select(column).select_from(Launch).join(Run, Run.id == Launch.run_key)
        return unended.where(Launch.ended_at.is_(None), or_(Run.status == "running", runner_is_there))

    def _is_still_running(self) -> ColumnElement[bool]:
        """A task is open from the moment that it is handed back or taken away, before its process has ended."""
        return Task.id.in_(self._live(Launch.thread))

    def _belongs_elsewhere(self) -> ColumnElement[bool]:
        """Its session and worktree are on another runner, which is online."""
        later = aliased(Launch)
        is_last = ~exists().where(later.thread == Launch.thread, later.run_key > Launch.run_key).correlate(Launch)
        return exists().where(
            Launch.thread == Task.id,
            Launch.agent_id == self.agent.id,
            Launch.runner_id != self.posting.runner_id,
            Launch.session_id.is_not(None) | Launch.branch.is_not(None),
            is_last,
            Runner.id == Launch.runner_id,
            self._is_online(),
            Posting.runner_id == Runner.id,
            Posting.agent_id == Launch.agent_id,
        )

    def _is_online(self) -> ColumnElement[bool]:
        return Runner.instance.is_not(None) & (Runner.seen_at > self.session.now - OFFLINE_AFTER)


def cause_of(session: Session, subject_id: str, agent_id: str) -> Cause:
    """Made if need be. The caller holds the agent's row."""
    if (cause := session.get(Cause, (subject_id, agent_id))) is None:
        session.add(cause := Cause(subject_id=subject_id, agent_id=agent_id, starts=0))
        session.flush()
    return cause
