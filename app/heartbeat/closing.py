"""A heartbeat with status `idle` or `failed`."""

from dataclasses import asdict, dataclass, replace
from datetime import timedelta

from sqlalchemy import select, update

from app.agents.models import Agent
from app.agents.service import agent_paused, hold_or_create
from app.core.arguments.warnings import warn
from app.core.principal import AgentPrincipal, Principal
from app.core.storage.session import Session
from app.core.tools.registry import Call
from app.costs.usage import USAGE_FIELDS, Usage, report_usage
from app.heartbeat.schemas import Closed, HeartbeatInput
from app.heartbeat.task_warnings import warn_of_unfinished_tasks
from app.messages.delivery import acknowledge
from app.messages.models import Delivery
from app.projects.service import ensure_project, visible_slug
from app.runners.ending import put_off_closing
from app.runs.acting import default_project
from app.runs.choosing import (
    AmbiguousRun,
    get_named_run,
    has_started_since,
    open_runs,
    own_run_closed_during,
    the_run_meant,
)
from app.runs.items import items_of
from app.runs.lifecycle import close_run, log_second_summary, open_run, report_late_failure
from app.runs.models import Run
from app.runs.state import save_state

# With no run_id, the same close within this time is a retry. After it, it is the end of another run.
_RETRY_WINDOW = timedelta(minutes=2)
# An agent that opens its runs would have opened another one, so its second close may come later and differ more.
_SECOND_CLOSE_WINDOW = timedelta(minutes=10)
_MOST_COST_GROWTH = 1.5


@dataclass(frozen=True)
class Outcome(Usage):
    """What a close says of its run."""

    status: str
    summary: str | None

    @classmethod
    def of(cls, run: Run) -> "Outcome":
        usage = {name: getattr(run, name) for name in USAGE_FIELDS}
        return replace(cls(run.status, run.summary, **usage), cost_usd=run.reported_cost_usd)

    def agrees_with(self, other: "Outcome") -> bool:
        """What either leaves out contradicts nothing."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return all(mine == theirs or not (mine and theirs) for mine, theirs in pairs)


def check_out(call: Call, args: HeartbeatInput) -> Closed:
    session, by = call.begin(), call.by
    by, agent = hold_or_create(session, by, args.agent_id)
    project = args.project and visible_slug(session, by, args.project)
    outcome = Outcome(
        "failed" if args.status == "failed" else "completed", args.summary, **args.model_dump(include=USAGE_FIELDS)
    )
    if args.run_id:
        run = get_named_run(session, by, agent.id, args.run_id)
        if run.closed and not outcome.agrees_with(Outcome.of(run)):
            _correct_a_wrong_guess(session, by, agent, run)
    elif found := _find_run(session, by, agent, project, args.task, outcome):
        run = found
    elif agent.paused:
        raise agent_paused(agent, "It has no open run to close. To close an earlier one, send its run_id.")
    else:
        # A job that only reports its end has still run.
        project = ensure_project(session, by, project or default_project(by, agent))
        run = open_run(session, by, agent, project, None, args.task, args.surface)
    if args.state:
        save_state(session, run, args.state)
    if by.run_key:
        put_off_closing(session, run, failed=outcome.status == "failed", summary=outcome.summary)
        report_usage(session, by, agent, run, outcome)
        return Closed(run_id=run.run_id, status=outcome.status, shipped=items_of(session, run.id, "shipped"))
    if not run.closed and outcome.status == "completed":
        warn_of_unfinished_tasks(session, by, run)
    _close(session, by, agent, run, outcome)
    return Closed(run_id=run.run_id, status=run.status, shipped=items_of(session, run.id, "shipped"))


def _close(session: Session, by: Principal, agent: Agent, run: Run, outcome: Outcome) -> None:
    if not run.closed:
        close_run(session, by, agent, run, failed=outcome.status == "failed", summary=outcome.summary)
        if run.status == "completed":
            acknowledge(session, agent.id, [item.id for item in items_of(session, run.id, "given")])
    else:
        warn(f"The run was already {run.status}, and stays so. Open each run with status running.")
        if (run.status, outcome.status) == ("completed", "failed"):
            report_late_failure(session, by, agent, run, outcome.summary)
        elif not run.summary:
            run.summary = outcome.summary
        elif outcome.summary not in (None, run.summary):
            log_second_summary(session, by, run, str(outcome.summary))
    report_usage(session, by, agent, run, outcome)


def _find_run(
    session: Session, by: AgentPrincipal, agent: Agent, project: str | None, task: str | None, outcome: Outcome
) -> Run | None:
    """The run that a close with no run_id is for. None if it is for one that never opened."""
    runs = open_runs(session, by, agent.id, project)
    if not (runs and project in (None, *(run.project for run in runs))):
        last = _last_run(session, by, agent, project)
        if last and (_closes_again(session, last, task, outcome) if last.closed else not agent.paused):
            return last
    if (run := the_run_meant(runs)) is None:
        return None
    if (own := own_run_closed_during(session, by, run)) and (
        _closes_again(session, own, task, outcome) if own.closed else not agent.paused
    ):
        return own
    if run.guessed_close:
        # This run was taken for crashed when an earlier close went to a newer one, and now there is a second close.
        newer = session.get_one(Run, run.guessed_close["run_key"])
        for closed in (_last_run(session, by, agent, project), newer):
            if closed and _closes_again(session, closed, task, outcome):
                warn(f"Took this for a repeat of the close of {closed.run_id}. To close {run.run_id}, send its run_id.")
                return closed
        if outcome.status == "failed":
            # Whose failure it is cannot be told, but a refusal would keep it from the owner.
            warn(f"Without a run_id this failure is a run of its own, and {run.run_id} stays open.")
            return None
        if not outcome.agrees_with(Outcome.of(newer)):
            raise AmbiguousRun(
                f"The runs {run.run_id} and {newer.run_id} overlapped, and the last close did not say which it was "
                "for. Nothing was done. Send this close again with its run_id, and each run gets its own outcome."
            )
    if agent.paused and outcome.status == "completed" and has_started_since(agent, run):
        # A job that was turned away must not complete a crashed run, and acknowledge its messages.
        return None
    if len(runs) > 1:
        runs[-2].guessed_close = {"run_key": run.id, "sent": asdict(outcome), "before": asdict(Outcome.of(run))}
    return run


def _last_run(session: Session, by: AgentPrincipal, agent: Agent, project: str | None) -> Run | None:
    of_agent = select(Run).where(Run.agent_id == agent.id, by.visible(Run.project))
    in_project = of_agent.where(Run.project == project) if project else of_agent
    return session.scalar(in_project.order_by(Run.started_at.desc(), Run.id.desc()).limit(1))


def _closes_again(session: Session, run: Run, task: str | None, outcome: Outcome) -> bool:
    """Whether this is a retry of the run's close, or that close in other words. Another status never is."""
    if run.status != outcome.status or run.ended_at is None:
        return False
    age, before, cost = session.now - run.ended_at, run.reported_cost_usd, outcome.cost_usd
    if run.started_at < run.ended_at:
        same_total = not (before and cost) or before <= cost < before * _MOST_COST_GROWTH
        return age <= _SECOND_CLOSE_WINDOW and same_total
    # A job that only reports its ends has nothing but their words and numbers to tell its runs apart.
    said = replace(outcome, summary=None) if cost and cost == before else outcome
    return age <= _RETRY_WINDOW and task in (None, run.task) and said.agrees_with(Outcome.of(run))


def _correct_a_wrong_guess(session: Session, by: Principal, agent: Agent, run: Run) -> None:
    """A closed run reports another outcome under its own name. If its close was a guess, that was the older run's."""
    passed_over = select(Run).where(
        Run.agent_id == agent.id, Run.status.in_(("running", "incomplete")), Run.guessed_close.is_not(None)
    )
    for older in session.scalars(passed_over).all():
        if (guess := older.guessed_close) and guess["run_key"] == run.id:
            # That close also acknowledged the messages given to this run, which may not have dealt with them.
            acknowledged = update(Delivery).filter_by(agent_id=agent.id, acknowledged_at=run.ended_at)
            session.execute(acknowledged.values(acknowledged_at=None, report_to=None))
            for name, value in guess["before"].items():
                setattr(run, name, value)
            run.priced_as = older.guessed_close = None
            session.flush()
            _close(session, by, agent, older, Outcome(**guess["sent"]))
