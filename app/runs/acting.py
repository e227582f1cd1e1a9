"""Who is calling, in which run and which project: the rules that every tool shares."""

from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest

from app.agents.models import Agent
from app.agents.service import agent_paused, hold_or_create, identify, scopes_of
from app.core.arguments.slugs import EVERY_PROJECT, EVERYONE, OWNER, SCOPE_KINDS
from app.core.errors import Invalid
from app.core.principal import AgentPrincipal, Owner, Principal
from app.core.storage.session import Session
from app.core.tools.registry import AgentInput, Call, RunInput
from app.projects.service import GENERAL, ensure_project, visible_slug
from app.runs.choosing import (
    AmbiguousRun,
    check_no_silent_run_elsewhere,
    get_named_run,
    has_started_since,
    open_runs,
    the_run_meant,
)
from app.runs.lifecycle import keep_alive
from app.runs.models import Run

# An agent is in the scope of all, and in at most one of each kind.
SCOPE_NAMES = [f"scope_{number}" for number in range(1 + len(SCOPE_KINDS))]


@dataclass(frozen=True)
class Actor:
    """A principal with the name, project and run that it acts under. A reading call may name no agent."""

    # The agent's id, `owner`, or empty.
    name: str
    project: str
    by: Principal
    agent: Agent | None = None
    run: Run | None = None
    # Whether a reading call gave the run_id, rather than leaving it to Orbit.
    named_its_run: bool = False

    @property
    def is_owner(self) -> bool:
        return isinstance(self.by, Owner)

    @property
    def agent_id(self) -> str | None:
        return None if self.is_owner else self.name or None

    @property
    def run_key(self) -> str | None:
        return self.run.id if self.run else None

    @property
    def late_from(self) -> datetime | None:
        """When the work was really done, if it is reported late."""
        return self.run.reported_end if self.run else None

    @property
    def scopes(self) -> list[str]:
        if not self.name:
            return [EVERYONE, f"project:{self.project}"]
        return scopes_of(self.name, self.agent, self.project, self.run.surface if self.run else None)

    @property
    def numbered_scopes(self) -> dict[str, str]:
        """For a prepared statement, which has a fixed number of values."""
        return dict(zip_longest(SCOPE_NAMES, self.scopes, fillvalue=""))


def as_owner(owner: Owner, project: str = GENERAL) -> Actor:
    """The owner, in a project that exists, or for an act that belongs to none, such as a message."""
    return Actor(OWNER, project, owner)


def owner_in(session: Session, owner: Owner, project: str | None = None) -> Actor:
    """The owner, about to write to a project."""
    return Actor(OWNER, ensure_project(session, owner, project or GENERAL), owner)


def act(
    call: Call, args: AgentInput, project: str | None = None, *, even_if_paused: bool = False, drastic: bool = False
) -> Actor:
    """Begin a writing tool's transaction (`call.begin()` gives it again), lock its agent and keep its run alive.

    A paused agent may write only in a run that is still open. `even_if_paused` is for a tool with a stricter rule.
    `drastic` is for a write that removes data or binds later runs, which a paused agent can do only with its run_id.
    """
    session, by, run_id = call.begin(), call.by, getattr(args, "run_id", None)
    by, agent = hold_or_create(session, by, args.agent_id)
    project = project and ensure_project(session, by, project)
    if run_id:
        run: Run | None = get_named_run(session, by, agent.id, run_id)
    else:
        run = the_run_meant(open_runs(session, by, agent.id, project))
    if agent.paused and not even_if_paused:
        if not (run and run.status_at(session.now) == "running"):
            raise agent_paused(agent, "It may only finish a run that is still open.")
        if drastic or has_started_since(agent, run):
            check_sure_of_its_run(agent, run_id)
    if run:
        keep_alive(session, by, agent, run, named=bool(run_id))
        project = project or run.project
    elif not project:
        project = ensure_project(session, by, default_project(by, agent))
        check_no_silent_run_elsewhere(session, by, agent.id, project)
    call.listener = actor = Actor(agent.id, project, by, agent, run)
    return actor


def check_sure_of_its_run(agent: Agent | None, run_id: str | None) -> None:
    """A run that crashed looks open too, so a paused agent must name its own."""
    if agent and agent.paused and not run_id:
        raise agent_paused(agent, "It may only finish a run that is still open. If this is one, send its run_id.")


def reader(
    session: Session, by: AgentPrincipal, args: RunInput, project: str | None = None, *, by_id: bool = False
) -> Actor:
    """Like `act`, for a reading tool, so it creates nothing. `by_id` says that the project does not matter."""
    named = visible_slug(session, by, project) if project and project != EVERY_PROJECT else None
    if not (args.agent_id or by.agent_id):
        if args.run_id:
            raise Invalid("run_id needs agent_id, since each agent names its own runs.")
        return Actor("", named or default_project(by, None), by)
    agent_id, agent = identify(session, by, args.agent_id, hold=False)
    if args.run_id:
        run: Run | None = get_named_run(session, by, agent_id, args.run_id)
    else:
        runs = open_runs(session, by, agent_id, named)
        try:
            run = the_run_meant(runs)
        except AmbiguousRun:
            # The answer is the same in any of the runs as long as the project is clear. None of them records the read.
            in_one_project = len({each.project for each in runs}) == 1
            if not (project or by_id or in_one_project):
                raise
            run, named = None, named or (runs[0].project if in_one_project else None)
    project = named or (run.project if run else default_project(by, agent))
    return Actor(agent_id, project, by.named(agent_id), agent, run, named_its_run=bool(args.run_id))


def default_project(by: AgentPrincipal, agent: Agent | None) -> str:
    if agent and agent.project and by.sees(agent.project):
        return agent.project
    return by.first_project or GENERAL
