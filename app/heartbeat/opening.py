"""A heartbeat with status `running`."""

import hashlib
from dataclasses import replace
from datetime import datetime

from app.agents.models import Agent
from app.agents.schedule import excuse_run
from app.agents.service import hold_or_create, identify
from app.core.arguments.warnings import warn
from app.core.credentials.masking import masked
from app.core.errors import Conflict
from app.core.principal import AgentPrincipal
from app.core.storage.session import Session
from app.core.tools.registry import Call
from app.costs.usage import USAGE_FIELDS, Usage, report_usage
from app.heartbeat.context import Giving, Relevant
from app.heartbeat.reading_ahead import read_context_ahead
from app.heartbeat.related import MOST_RELATED
from app.heartbeat.schemas import HeartbeatInput, Opened
from app.heartbeat.task_warnings import warn_of_tasks_elsewhere
from app.index import service as index
from app.index.ranking.query import LiveIndex
from app.index.schemas import Filters
from app.projects.service import ensure_project, is_over_budget, visible_slug
from app.runs.acting import Actor, default_project
from app.runs.choosing import named_run
from app.runs.items import items_of
from app.runs.lifecycle import keep_alive, open_run
from app.runs.models import Run
from app.runs.state import save_state, state_of
from app.search.schemas import Search
from app.search.searching import run_search

# More than are given, since those that the heartbeat holds anyway are passed over.
_RELATED = 3 * MOST_RELATED
# No knowledge entry takes fewer characters of the result than this.
_SMALLEST_ENTRY_CHARS = 100
_NO_USAGE = Usage()


class AlreadyClosed(Conflict):
    code = "run_closed"


def check_in(call: Call, args: HeartbeatInput, relevant: Relevant) -> Opened:
    session, by, settings = call.begin(), call.by, call.runtime.settings
    by, agent = hold_or_create(session, by, args.agent_id)
    run_id = args.run_id or _run_id_of_request(session, by, agent, args)
    run = named_run(session, by, agent.id, run_id) if run_id else None
    started_at, ended_at = (_past(session, text) for text in (args.started_at, args.ended_at))
    is_new_run, over_budget = run is None, None
    if run is None:
        project = args.project or default_project(by, agent)
        if agent.paused:
            project = visible_slug(session, by, project)
            if not ended_at:
                agent.turned_away_at = session.now
        elif (over_budget := is_over_budget(session, project := ensure_project(session, by, project))) and not ended_at:
            excuse_run(session, agent)
        else:
            run = open_run(session, by, agent, project, run_id, args.task, args.surface, started_at, ended_at)
    elif run.closed:
        raise AlreadyClosed(
            f"The run {run.run_id!r} is already {run.status}. Send a new run_id, or none, to open another."
        )
    else:
        if (project := _project_for(session, by, agent, run, args)) != run.project:
            run.project = ensure_project(session, by, project)
        run.task = args.task or run.task
        if ended_at and not run.reported_end:
            run.reported_end = max(ended_at, run.last_call_at)
        keep_alive(session, by, agent, run, named=True)
    if run:
        if args.summary:
            run.summary = args.summary
        if (usage := Usage(**{name: getattr(args, name) for name in USAGE_FIELDS})) != _NO_USAGE:
            report_usage(session, by, agent, run, usage)
            over_budget = None
        if run.status_at(session.now) != "running":
            # It went silent, and a paused agent cannot reopen it.
            run = None
    if not (paused := agent.paused) and (is_over_budget(session, project) if over_budget is None else over_budget):
        # A run that is reported late is over, and its report must not be dropped.
        paused = not (run and run.reported_end)
        warn(f"The project {project!r} has spent its monthly budget, so no run may start in it.")
    if run and args.state:
        save_state(session, run, args.state)
    elif args.state:
        warn("state was not saved, because the agent is paused and has no open run.")
    actor, is_given_context = Actor(agent.id, project, by, agent, run), not paused and args.deliver != "none"
    if run and is_given_context:
        read_context_ahead(session, actor)
        warn_of_tasks_elsewhere(session, by, run)
    state = state_of(session, run) if run else {}
    result = Opened(
        warnings=call.warnings,
        run_id=run.run_id if run else None,
        status="running" if run else "paused",
        project=project,
        now=session.now.astimezone(settings.zone),
        timezone=settings.timezone,
        paused=paused,
        instructions_version=agent.instructions_version,
    )
    if run and is_given_context:
        Giving(session, actor, agent, run, is_new_run).fill(result, args, relevant)
    # Last, so that it takes no room from the rest.
    result.state = state
    # These two go only to the agent that keeps them, which would write the mask back in place of the value.
    return masked(result, but=("state", "instructions"))


def _run_id_of_request(session: Session, by: AgentPrincipal, agent: Agent, args: HeartbeatInput) -> str | None:
    """The same opening with the same request_id finds the run that it opened, for as long as that is open."""
    if not args.attempt_id:
        return None
    request = repr((by.key_id, args.attempt_id, args.project, args.task))
    run_id = f"run_{hashlib.blake2b(request.encode(), digest_size=10).hexdigest()}"
    earlier = named_run(session, by, agent.id, run_id)
    return run_id if earlier is None or earlier.status_at(session.now) == "running" else None


def _past(session: Session, text: str | None) -> datetime | None:
    """The sender's clock may be ahead."""
    at = session.moment(text)
    return at and min(at, session.now)


def _project_for(session: Session, by: AgentPrincipal, agent: Agent, run: Run, args: HeartbeatInput) -> str:
    """A script that joins the run which `orbit run` opened for it may move it, as long as the run has filed nothing."""
    if not args.project or args.project == run.project or args.deliver == "none" or agent.paused:
        return run.project
    wanted = visible_slug(session, by, args.project)
    if wanted != run.project and items_of(session, run.id, "shipped"):
        raise Conflict(
            f"The run {run.run_id!r} has filed work in {run.project}, so it cannot move to {wanted}. "
            "Send a new run_id, or none, to open a run there."
        )
    return wanted


def search_for_task(call: Call, args: HeartbeatInput) -> Relevant:
    if not (task := args.task) or args.deliver == "none":
        return Relevant()
    query, by = index.prepare(call.runtime, task), call.by
    with call.runtime.database.read() as session:
        agent_id, agent = identify(session, by, args.agent_id, hold=False)
        run = named_run(session, by, agent_id, args.run_id) if args.run_id else None
        if agent and run:
            project = _project_for(session, by, agent, run, args)
        else:
            project = visible_slug(session, by, args.project or default_project(by, agent))
        actor = Actor(agent_id, project, by, agent, run)
        wanted = Search.model_construct(query=task, limit=_RELATED)
        knowledge = Filters(seen_by=by, projects=(project,), kinds=("knowledge",))
        return Relevant(
            index.rank(
                session, call.runtime.component(LiveIndex), query, knowledge, args.max_chars // _SMALLEST_ENTRY_CHARS
            ),
            run_search(
                session, call.runtime.component(LiveIndex), actor, wanted, replace(query, only_relevant=True)
            ).hits,
        )
