from app.core.arguments.fields import Name
from app.core.tools.registry import Call, Output, WriteInput, tool
from app.runs.acting import act
from app.tasks.adding import add_task, reporting_limits
from app.tasks.claiming import claim_task
from app.tasks.schemas import TaskChange, TaskDetail, TaskFields, TaskView
from app.tasks.updating import update_task
from app.tasks.views import task_detail, task_view


class AddInput(WriteInput, TaskFields):
    pass


class ClaimInput(WriteInput):
    id: Name | None = None


class UpdateInput(WriteInput, TaskChange):
    id: Name


class Updated(Output, TaskView):
    pass


class Added(Updated):
    duplicate: bool


class Claimed(Output):
    task: TaskDetail | None


@tool("task_add", writes=True)
def task_add(call: Call, args: AddInput) -> Added:
    """Hand over work that must get done, by default to any agent in the project. The ref of an unfinished task returns
    that task. With review, the owner must accept the work. You get a message when it ends."""
    call.until_done.enter_context(reporting_limits(call.runtime))
    session, actor = call.begin(), act(call, args, args.project)
    task, duplicate = add_task(session, actor, args)
    return Added(**dict(task_view(session, actor.by, task)), duplicate=duplicate)


@tool("task_claim", writes=True)
def task_claim(call: Call, args: ClaimInput) -> Claimed:
    """Take a task for your open run: by id, or else the best ready one. Settle it with orbit_task_update before the run
    closes."""
    session, actor = call.begin(), act(call, args)
    if (task := claim_task(session, actor, args.id)) is None:
        return Claimed(task=None)
    return Claimed(task=task_detail(session, actor.by, task, first_claim=task.claims == 1))


@tool("task_update", writes=True)
def task_update(call: Call, args: UpdateInput) -> Updated:
    """Finish a task that you hold, with a note and your result's entry_id, or hand it back with status open. Or edit
    one that you added, or add a note to any."""
    session, actor = call.begin(), act(call, args, drastic=args.status == "cancelled")
    return Updated(**dict(task_view(session, actor.by, update_task(session, actor, args.id, args))))
