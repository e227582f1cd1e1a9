"""A heartbeat with status `idle` or `failed`."""

from dataclasses import asdict, dataclass
from datetime import timedelta

from sqlalchemy import select, update

from app.agents.models import Agent
from app.agents.service import agent_paused, hold_or_create
from app.core.arguments.warnings import warn
from app.core.principal import AgentPrincipal, Principal
from app.core.storage.session import Session
from app.core.tools.registry import Call
from app.heartbeat.schemas import Closed, HeartbeatInput
from app.messages.delivery import acknowledge
from app.messages.models import Delivery
from app.projects.service import ensure_project, visible_slug
from app.runs.acting import default_project
from app.runs.choosing import AmbiguousRun, get_named_run, open_runs, the_run_meant
from app.runs.items import items_of
from app.runs.lifecycle import close_run, open_run, report_late_failure, report_usage
from app.runs.models import Run

# With no run_id, the same close within this time is a retry. After it, it is the end of another run.
_RETRY_WINDOW = timedelta(minutes=2)


@dataclass(frozen=True)
class Outcome:
    """What a close says of its run."""

    status: str
    summary: str | None
    cost_usd: float | None
    tokens: int | None

    @classmethod
    def of(cls, run: Run) -> "Outcome":
        return cls(run.status, run.summary, run.cost_usd, run.tokens)

    def agrees_with(self, other: "Outcome") -> bool:
        """What either leaves out contradicts nothing."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return all(mine == theirs or not (mine and theirs) for mine, theirs in pairs)


def check_out(call: Call, args: HeartbeatInput) -> Closed:
    session, by = call.begin(), call.by
    by, agent = hold_or_create(session, by, args.agent_id)
    project = args.project and visible_slug(session, by, args.project)
    outcome = Outcome("failed" if args.status == "failed" else "completed", args.summary, args.cost_usd, args.tokens)
    if args.run_id:
        run = get_named_run(session, by, agent.id, args.run_id)
        if run.closed and not outcome.agrees_with(Outcome.of(run)):
            _correct_a_wrong_guess(session, by, agent, run)
    elif found := _find_run(session, by, agent, project, outcome):
        run = found
    elif agent.paused:
        raise agent_paused(agent, "It has no open run to close. To close one that went silent, send its run_id.")
    else:
        # A job that only reports its end has still run.
        project = ensure_project(session, by, project or default_project(by, agent))
        run = open_run(session, by, agent, project, None, args.task, args.surface)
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
    report_usage(session, by, run, outcome.cost_usd, outcome.tokens)


def _find_run(session: Session, by: AgentPrincipal, agent: Agent, project: str | None, outcome: Outcome) -> Run | None:
    """The run that a close with no run_id is for. None if it is for one that never opened."""
    runs = open_runs(session, by, agent.id, project)
    if runs and project in (None, *(run.project for run in runs)):
        return _among_open_runs(session, runs, outcome)
    of_agent = select(Run).where(Run.agent_id == agent.id, by.visible(Run.project))
    in_project = of_agent.where(Run.project == project) if project else of_agent
    last = session.scalar(in_project.order_by(Run.started_at.desc(), Run.id.desc()).limit(1))
    if last and (_is_retry(session, last, outcome) if last.closed else not agent.paused):
        return last
    return _among_open_runs(session, runs, outcome)


def _is_retry(session: Session, closed: Run, outcome: Outcome) -> bool:
    is_recent = closed.ended_at is not None and session.now - closed.ended_at <= _RETRY_WINDOW
    return is_recent and outcome.agrees_with(Outcome.of(closed))


def _among_open_runs(session: Session, runs: list[Run], outcome: Outcome) -> Run | None:
    run = the_run_meant(runs)
    if run and run.guessed_close:
        # This run was taken for crashed when an earlier close went to a newer one, and now there is a second close.
        newer = session.get_one(Run, run.guessed_close["run_key"])
        if _is_retry(session, newer, outcome):
            warn(f"Took this for a repeat of the close of {newer.run_id}. To close {run.run_id}, send that run_id.")
            return newer
        if not outcome.agrees_with(Outcome.of(newer)):
            raise AmbiguousRun(
                f"The runs {run.run_id} and {newer.run_id} overlapped, and the last close did not say which it was "
                "for. Nothing was done. Send this close again with its run_id, and each run gets its own outcome."
            )
    if run and len(runs) > 1:
        runs[-2].guessed_close = {"run_key": run.id, "sent": asdict(outcome), "before": asdict(Outcome.of(run))}
    return run


def _correct_a_wrong_guess(session: Session, by: Principal, agent: Agent, run: Run) -> None:
    """A closed run reports another outcome under its own name. If its close was a guess, that was the older run's."""
    passed_over = select(Run).where(
        Run.agent_id == agent.id, Run.status.in_(("running", "incomplete")), Run.guessed_close.is_not(None)
    )
    for older in session.scalars(passed_over).all():
        if (guess := older.guessed_close) and guess["run_key"] == run.id:
            # That close also acknowledged the messages given to this run, which may not have dealt with them.
            acknowledged = update(Delivery).filter_by(agent_id=agent.id, acknowledged_at=run.ended_at)
            session.execute(acknowledged.values(acknowledged_at=None))
            for name, value in guess["before"].items():
                setattr(run, name, value)
            older.guessed_close = None
            session.flush()
            _close(session, by, agent, older, Outcome(**guess["sent"]))
