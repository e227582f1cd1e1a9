from app.agents.service import find_agent
from app.core.arguments.slugs import EVERY_PROJECT, EVERYONE, OWNER
from app.core.arguments.warnings import did_you_mean, warn
from app.core.feed.reading import number_new_rows
from app.core.principal import Principal
from app.core.storage.session import Session
from app.core.tools.registry import Call, tool
from app.listing.agents import list_agents
from app.listing.changes import list_changes
from app.listing.runs import list_runs
from app.listing.schemas import Listed, ListInput
from app.listing.tasks import list_tasks
from app.projects.aliases import current_slug
from app.projects.models import Project
from app.projects.service import GENERAL, project_slugs
from app.runs.acting import reader
from app.runs.items import record_read
from app.runs.membership import agents_in

_LISTS = {"tasks": list_tasks, "runs": list_runs, "agents": list_agents, "changes": list_changes}


@tool("list", writes=False)
def list_things(call: Call, args: ListInput) -> Listed:
    """List tasks, runs (with total cost), agents (to hand work to), or changes: what was filed or decided, oldest
    first. Keep the next_cursor of changes in your state, and send it next run to miss nothing."""
    if args.what == "changes":
        number_new_rows(call.runtime)
    with call.runtime.database.read(snapshot=True) as session:
        actor = reader(session, call.by, args, args.project, by_id=True)
        filters = {
            "project": None if args.project in (None, EVERY_PROJECT) else actor.project,
            "agent": args.agent and current_slug(session, "agent", args.agent),
        }
        listed = _LISTS[args.what](session, actor, args.model_copy(update=filters))
        if not listed.items:
            _warn_of_unknown_names(session, call.by, filters["project"], filters["agent"], args.agent)
    record_read(call.runtime, actor, [])
    return listed


def _warn_of_unknown_names(
    session: Session, by: Principal, project: str | None, agent_id: str | None, as_typed: str | None
) -> None:
    """An empty list and a cost of 0 would otherwise pass for the answer."""
    if project and project != GENERAL and session.get(Project, project) is None:
        warn(f"There is no project {project!r}.{did_you_mean(project, project_slugs(session, by))}")
    if agent_id and as_typed and agent_id != OWNER:
        known = agents_in(session, by, EVERYONE)
        # A limited key gets the same answer whether or not another project has such an agent.
        if agent_id not in known and (by.limited or find_agent(session, agent_id) is None):
            where = " in this key's projects" if by.limited else ""
            warn(f"There is no agent {as_typed!r}{where}.{did_you_mean(as_typed, known)}")
