from app.core.arguments.slugs import EVERY_PROJECT
from app.core.feed.reading import number_new_rows
from app.core.tools.registry import Call, tool
from app.listing.agents import list_agents
from app.listing.changes import list_changes
from app.listing.runs import list_runs
from app.listing.schemas import Listed, ListInput
from app.listing.tasks import list_tasks
from app.projects.aliases import current_slug
from app.runs.acting import reader
from app.runs.items import record_read
from app.runs.unknown_names import warn_of_unknown_agent, warn_of_unknown_project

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
            warn_of_unknown_project(session, call.by, filters["project"])
            warn_of_unknown_agent(session, call.by, args.agent)
    record_read(call.runtime, actor, [])
    return listed
