"""A runner reports that a run's process has ended. One transaction files the result, settles the task and closes it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import exists, select

from app.agents.models import Agent
from app.agents.service import get_agent
from app.asks.models import Ask
from app.core.arguments.fields import excerpt, one_line
from app.core.errors import NotFound, TooLarge
from app.core.principal import ORBIT, AgentPrincipal
from app.core.storage.session import Session
from app.costs.usage import USAGE_FIELDS, Usage, report_usage
from app.entries.drafts import Draft
from app.entries.filing import file_entry
from app.entries.schemas import Filing
from app.events import Logged, RunnerChanged, publish
from app.inbox.problems import clear_problems, raise_problem
from app.inbox.service import NewItem
from app.messages.delivery import acknowledge
from app.runners.models import TOPIC, Launch, Posting, Runner
from app.runners.queue import cause_of
from app.runners.schemas import Report
from app.runners.stopping import count_starts, stop_for
from app.runs.acting import Actor
from app.runs.items import items_of
from app.runs.lifecycle import close_run
from app.runs.models import Run, RunItem
from app.runs.state import save_state
from app.tasks.lifecycle import finish, release
from app.tasks.models import Task
from app.tasks.settling import file_result_item
from app.tasks.store import held_by, hold_tasks

HOLDS = {"usage_limit": "has reached its usage limit", "lapsed_sign_in": "must be signed in again"}
_FIRST_HOLD, _LONGEST_HOLD = timedelta(minutes=5), timedelta(hours=1)
# What a client may say of its limit's end. A weekly limit is the longest known.
_SOONEST_RESET, _LATEST_RESET = timedelta(minutes=1), timedelta(days=8)
_OUTCOME_CHARS = 4_000


def draft_of(report: Report) -> Draft | None:
    """Slow, so it is made before the transaction."""
    tags = [] if report.ending == "finished" else ["failed"]
    return Draft.of(Filing.parse({"content": report.answer, "tags": tags})) if report.answer else None


def end_run(session: Session, by: AgentPrincipal, run_key: str, report: Report, draft: Draft | None) -> None:
    """A repeat changes nothing."""
    launch, run = session.get(Launch, run_key), session.get(Run, run_key)
    if not (launch and run and launch.runner_id == report.runner_id and by.sees(run.project)):
        raise NotFound(f"Orbit did not give this runner a run {run_key[:200]!r}.")
    agent = get_agent(session, launch.agent_id, hold=True)
    hold_tasks(session)
    session.expire_all()
    if launch.ended_at is None:
        as_agent = AgentPrincipal(by.key_id, (run.project,), role="agent", agent_id=agent.id)
        _Ending(session, launch, run, agent, Actor(agent.id, run.project, as_agent, agent, run), report).apply(draft)


@dataclass
class _Ending:
    session: Session
    launch: Launch
    run: Run
    agent: Agent
    actor: Actor
    report: Report

    def apply(self, draft: Draft | None) -> None:
        session, launch, run, report = self.session, self.launch, self.run, self.report
        launch.ended_at, launch.session_id = session.now, report.session_id
        launch.branch = report.branch.model_dump() if report.branch else None
        for event in report.events:
            where = (None, run.agent_id, run.project, run.id, event.level)
            publish(session, Logged(self.actor.by, one_line(event.message), *where))
        # Before the cost, which may pause the agent.
        ending, summary = self._verdict()
        report_usage(session, self.actor.by, self.agent, run, Usage(**report.model_dump(include=USAGE_FIELDS)))
        entry_id = file_entry(session, self.actor, draft).id if draft else None
        if not run.closed:
            self._close(ending, summary, entry_id)
        elif launch.task_id:
            publish(session, RunnerChanged(ORBIT, "The stopped process has ended", None, run.agent_id, run.project))
        session.signal(TOPIC)

    def _verdict(self) -> tuple[str, str | None]:
        report, run = self.report, self.run
        if report.ending == "stopped":
            stop = stop_for(self.session, self.launch) if run.status == "running" else None
            if stop:
                return "over_max_usd" if stop.over_max_usd else "stopped", stop.why
        if report.ending != "finished":
            return report.ending, report.summary
        if self.launch.gave_up:
            return "failed", run.summary or "The agent closed its run as failed"
        try:
            if report.state and not run.closed:
                save_state(self.session, run, report.state)
        except TooLarge as error:
            return "failed", f"The state was not saved. {error.detail}"
        return "finished", report.summary

    def _close(self, ending: str, summary: str | None, entry_id: str | None) -> None:
        session, launch, run = self.session, self.launch, self.run
        posting = session.get(Posting, (launch.runner_id, launch.name))
        held_until = self._hold(posting, ending) if posting and ending in HOLDS else None
        run.summary = summary or run.summary
        if ending == "finished":
            self._finish_task(entry_id)
            acknowledge(session, run.agent_id, [item.id for item in items_of(session, run.id, "given")])
            if posting and posting.held_for:
                posting.held_for, posting.holds, posting.held_until = None, 0, None
                clear_problems(session, run.agent_id, list(HOLDS))
        elif ending in ("failed", "over_max_usd"):
            count_starts(session, launch, used_up=ending == "over_max_usd")
            for task in held_by(session, run.id) if ending == "over_max_usd" else ():
                finish(session, self.actor, task, "failed", summary, as_holder=True)
        else:
            self._give_back(posting, held_until)
        # A task that is still held now loses an attempt, as with any run.
        alert = ending in ("failed", "over_max_usd")
        close_run(session, self.actor.by, self.agent, run, failed=ending != "finished", summary=summary, alert=alert)

    def _finish_task(self, entry_id: str | None) -> None:
        session, run = self.session, self.run
        task = session.get(Task, self.launch.task_id) if self.launch.task_id else None
        if task is None or task.run_key != run.id:
            return
        if task.status not in ("claimed", "open"):
            # The agent has settled it itself.
            task.entry_id = task.entry_id or (entry_id if task.status != "waiting" else None)
            file_result_item(session, task)
        elif task.pending_asks or self._missed_an_answer(task):
            if task.status == "claimed":
                release(session, self.actor, task, "handed_back", counts=False)
        else:
            task.entry_id, task.updated_at = entry_id or task.entry_id, session.now
            outcome = excerpt(self.report.answer.strip(), _OUTCOME_CHARS) if self.report.answer else None
            finish(session, self.actor, task, "done", outcome, as_holder=True)

    def _missed_an_answer(self, task: Task) -> bool:
        """It asked and left, and the owner was quicker than its exit."""
        seen = exists().where(RunItem.subject_id == Ask.id, RunItem.relation == "answer")
        unseen = select(Ask.id).filter_by(task_id=task.id, run_key=self.run.id).where(~seen)
        return task.asks > 0 and self.session.scalar(unseen.limit(1)) is not None

    def _give_back(self, posting: Posting | None, not_before: datetime | None) -> None:
        """The run's end was no fault of its work, so that starts again with nothing used up."""
        session, launch = self.session, self.launch
        for task in held_by(session, self.run.id):
            task.not_before = not_before or task.not_before
            release(session, self.actor, task, "handed_back", counts=False)
        if launch.subject_id and not launch.task_id:
            cause = cause_of(session, launch.subject_id, launch.agent_id)
            cause.starts = max(cause.starts - 1, 0)
        elif posting and not_before and launch.reason == "schedule":
            posting.next_at = session.now
        elif posting and not_before and launch.reason == "run_now":
            posting.run_now_at = session.now

    def _hold(self, posting: Posting, kind: str) -> datetime:
        session, now, resets_at = self.session, self.session.now, self.report.resets_at
        # Runs side by side meet the same limit.
        if not (posting.held_until and posting.held_until > now):
            until = now + min(_FIRST_HOLD * 2 ** min(posting.holds, 10), _LONGEST_HOLD)
            if resets_at and resets_at > now:
                until = min(max(resets_at, now + _SOONEST_RESET), now + _LATEST_RESET)
            posting.held_until, posting.holds = until, posting.holds + 1
        posting.held_for = kind
        title = f"{self.agent.id} {HOLDS[kind]} on {session.get_one(Runner, posting.runner_id).name}"
        detail = {"held_until": posting.held_until.isoformat()}
        raise_problem(session, NewItem(kind, self.run.id, title, 1, self.agent.id, self.run.project, detail=detail))
        return posting.held_until


def put_off_closing(session: Session, run: Run, *, failed: bool, summary: str | None) -> None:
    """An agent closes its own run, as it was taught to. The run stays open until its process has ended."""
    run.summary = summary or run.summary
    launch = session.get_one(Launch, run.id)
    launch.gave_up = launch.gave_up or failed
