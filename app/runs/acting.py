"""Who is calling, in which run and which project: the rules that every tool shares."""

from dataclasses import dataclass

from app.agents.models import Agent
from app.agents.service import agent_paused, hold_or_create, identify, scopes_of
from app.core.arguments.slugs import EVERY_PROJECT, EVERYONE, OWNER
from app.core.caller import Caller
from app.core.errors import Invalid
from app.core.storage.session import Session
from app.core.tools.registry import AgentInput, Call, RunInput
from app.projects.service import GENERAL, ensure_project, visible_slug
from app.runs.choosing import AmbiguousRun, check_no_silent_run_elsewhere, get_named_run, open_runs, the_run_meant
from app.runs.lifecycle import keep_alive
from app.runs.models import Run


@dataclass(frozen=True)
class Actor:
    """An agent in a tool call, or the owner on a route. A reading call may have no agent at all."""

    # The agent's id, `owner`, or empty.
    name: str
    project: str
    # None for the owner, who sees everything.
    caller: Caller | None = None
    agent: Agent | None = None
    run: Run | None = None
    # Whether a reading call gave the run_id, rather than leaving it to Orbit.
    named_its_run: bool = False

    @property
    def is_owner(self) -> bool:
        return self.caller is None

    @property
    def agent_id(self) -> str | None:
        return None if self.is_owner else self.name or None

    @property
    def run_key(self) -> str | None:
        return self.run.id if self.run else None

    @property
    def limited(self) -> bool:
        return self.caller is not None and self.caller.projects is not None

    @property
    def scopes(self) -> list[str]:
        if not self.name:
            return [EVERYONE, f"project:{self.project}"]
        return scopes_of(self.name, self.agent, self.project, self.run.surface if self.run else None)

    def sees(self, project: str | None) -> bool:
        return self.caller is None or self.caller.sees(project)


# For acts that belong to no project, such as a message.
THE_OWNER = Actor(OWNER, GENERAL)


def owner_in(session: Session, project: str | None = None) -> Actor:
    """The owner, about to write to a project."""
    return Actor(OWNER, ensure_project(session, None, project or GENERAL))


def act(call: Call, args: AgentInput, project: str | None = None, *, even_if_paused: bool = False) -> Actor:
    """Begin a writing tool's transaction (`call.begin()` gives it again), lock its agent and keep its run alive.

    A paused agent may write only in a run that is still open. `even_if_paused` is for a tool with a stricter rule.
    """
    session, caller, run_id = call.begin(), call.caller, getattr(args, "run_id", None)
    agent = hold_or_create(session, caller, args.agent_id)
    project = project and ensure_project(session, caller, project)
    if run_id:
        run: Run | None = get_named_run(session, caller, agent.id, run_id)
    else:
        run = the_run_meant(open_runs(session, caller, agent.id, project))
    if agent.paused and not even_if_paused and not (run and run.status_at(session.now) == "running"):
        raise agent_paused(agent, "It may only finish a run that is still open.")
    if run:
        keep_alive(session, agent, run, named=bool(run_id))
        project = project or run.project
    elif not project:
        project = ensure_project(session, caller, default_project(caller, agent))
        check_no_silent_run_elsewhere(session, caller, agent.id, project)
    return Actor(agent.id, project, caller, agent, run)


def reader(
    session: Session, caller: Caller, args: RunInput, project: str | None = None, *, by_id: bool = False
) -> Actor:
    """The same for a reading tool, which creates nothing. `by_id` says that the answer depends on no project."""
    named = visible_slug(session, caller, project) if project and project != EVERY_PROJECT else None
    if not (args.agent_id or caller.agent_id):
        if args.run_id:
            raise Invalid("run_id needs agent_id, since each agent names its own runs.")
        return Actor("", named or default_project(caller, None), caller)
    agent_id, agent = identify(session, caller, args.agent_id, hold=False)
    if args.run_id:
        run: Run | None = get_named_run(session, caller, agent_id, args.run_id)
    else:
        runs = open_runs(session, caller, agent_id, named)
        try:
            run = the_run_meant(runs)
        except AmbiguousRun:
            # The answer is the same in any of the runs as long as the project is clear. None of them records the read.
            in_one_project = len({each.project for each in runs}) == 1
            if not (project or by_id or in_one_project):
                raise
            run, named = None, named or (runs[0].project if in_one_project else None)
    project = named or (run.project if run else default_project(caller, agent))
    return Actor(agent_id, project, caller, agent, run, named_its_run=bool(args.run_id))


def default_project(caller: Caller, agent: Agent | None) -> str:
    if agent and agent.project and caller.sees(agent.project):
        return agent.project
    return caller.projects[0] if caller.projects else GENERAL
