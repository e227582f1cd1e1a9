from typing import Annotated, Any

import typer

from app.cli.output import Json, local_time, one_line, print_json, print_table, say
from app.cli.owner import owner_client, segment
from app.core.money import spend

command = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID")]
Note = Annotated[str | None, typer.Option(help="A note to go with it.")]
Assignee = Annotated[str | None, typer.Option("--assignee", "--to", help="owner, an agent's id, or a scope.")]
Project = Annotated[str | None, typer.Option(help="A project's slug.")]
Priority = Annotated[str | None, typer.Option(help="low, normal or high.")]
Due = Annotated[str | None, typer.Option(help="Its last day or moment, such as 2031-01-31.")]
NotBefore = Annotated[str | None, typer.Option(help="Its first day or moment.")]
BlockedBy = Annotated[list[str] | None, typer.Option(metavar="ID", help="A task to wait for. Repeatable.")]
Repeat = Annotated[str | None, typer.Option(help="Cron, or an interval such as 'every 2h'.")]


@command.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, as_json: Json = False) -> None:
    if not context.invoked_subcommand:
        list_tasks(as_json=as_json)


@command.command("list")
def list_tasks(
    status: Annotated[str, typer.Option(help="A status, or ready, stalled, unfinished or all.")] = "unfinished",
    project: Project = None,
    assignee: Assignee = None,
    as_json: Json = False,
) -> None:
    """List the unfinished tasks, best first."""
    filters = {"status": None if status == "all" else status, "project": project, "assignee": assignee}
    with owner_client() as orbit:
        tasks = list(orbit.api.items("/tasks", sort="best", limit=500, **filters))
    if as_json:
        print_json({"items": tasks})
        return
    rows = (
        (
            each["id"],
            _state(each),
            each["priority"],
            local_time(each["due"]),
            each["assignee"],
            one_line(each["title"], 80),
        )
        for each in tasks
    )
    print_table(("ID", "STATUS", "PRIORITY", "DUE", "FOR", "TASK"), rows, empty="There is no such task.")


@command.command()
def add(
    words: Annotated[list[str], typer.Argument(metavar="TITLE")],
    details: Annotated[str | None, typer.Option(help="What is to be done.")] = None,
    assignee: Assignee = None,
    project: Project = None,
    priority: Priority = None,
    due: Due = None,
    not_before: NotBefore = None,
    blocked_by: BlockedBy = None,
    parent: Annotated[str | None, typer.Option(metavar="ID", help="The task that it is part of.")] = None,
    ref: Annotated[str | None, typer.Option(help="Add nothing while a task with this ref is unfinished.")] = None,
    review: Annotated[bool, typer.Option("--review", help="It is done only once you accept it.")] = False,
    repeat: Repeat = None,
    as_json: Json = False,
) -> None:
    """Add a task. Only its id goes to stdout."""
    what = {"title": " ".join(words), "details": details, "ref": ref, "review": review, "priority": priority}
    when = {"due": due, "not_before": not_before, "blocked_by": blocked_by, "repeat": repeat}
    with owner_client() as orbit:
        task = orbit.api.post("/tasks", **what, **when, assignee=assignee, project=project, parent=parent)
    if as_json:
        print_json(task)
        return
    lead = "That task is there already," if task["duplicate"] else "Added a task"
    _remark(f"{lead} for {task['assignee']} in {task['project']}.")
    say(task["id"])


@command.command()
def show(task_id: Id, as_json: Json = False) -> None:
    """Show a task with its blockers, children, attempts and notes."""
    with owner_client() as orbit:
        task = orbit.api.get(f"/tasks/{segment(task_id)}")
    if as_json:
        print_json(task)
        return
    facts = [
        ("Task", task["title"]),
        ("Status", _state(task)),
        ("For", f"{task['assignee']} in {task['project']}"),
        ("From", task["created_by"]),
        ("Priority", task["priority"]),
        ("Due", local_time(task["due"])),
        ("Not before", local_time(task["not_before"])),
        ("Repeats", task["repeat"]),
        ("Part of", task["parent"]),
        *(("Blocked by", f"{each['id']} ({each['status']}) {each['title']}") for each in task["blockers"]),
        *(("Child", f"{each['id']} ({each['status']}) {each['title']}") for each in task["children"]),
        *(("Attempt", f"{each['agent_id']}: {each['outcome'].replace('_', ' ')}") for each in task["earlier_claims"]),
        ("Outcome", task["outcome"] and one_line(task["outcome"], 200)),
        ("Result", task["entry_id"]),
        (
            "Cost",
            (task["cost_usd"] or task["runs_without_cost"]) and spend(task["cost_usd"], task["runs_without_cost"]),
        ),
    ]
    print_table((), (fact for fact in facts if fact[1]))
    if task["details"]:
        say(f"\n{task['details']}")
    for note in task["notes"]:
        say(f"\n{note['author']}, {local_time(note['created_at'])}:\n{note['text']}")


@command.command()
def done(task_id: Id, note: Note = None, as_json: Json = False) -> None:
    """Finish a task, or accept one that is in review."""
    _change(task_id, as_json, status="done", note=note)


@command.command()
def cancel(task_id: Id, note: Note = None, as_json: Json = False) -> None:
    """Cancel a task. One that repeats then stops."""
    _change(task_id, as_json, status="cancelled", note=note)


@command.command()
def reopen(task_id: Id, note: Note = None, as_json: Json = False) -> None:
    """Reopen a finished task, send back one in review, or take one from its holder."""
    _change(task_id, as_json, status="open", note=note)


@command.command()
def edit(
    task_id: Id,
    note: Note = None,
    assignee: Assignee = None,
    priority: Priority = None,
    due: Due = None,
    not_before: NotBefore = None,
    blocked_by: BlockedBy = None,
    repeat: Repeat = None,
    as_json: Json = False,
) -> None:
    """Change a task, or add a note to it."""
    when = {"due": due, "not_before": not_before, "blocked_by": blocked_by, "repeat": repeat}
    _change(task_id, as_json, note=note, assignee=assignee, priority=priority, **when)


def _change(task_id: str, as_json: bool, **fields: Any) -> None:
    # A null would clear its field.
    given = {name: value for name, value in fields.items() if value is not None}
    with owner_client() as orbit:
        task = orbit.api.patch(f"/tasks/{segment(task_id)}", **given)
    if as_json:
        print_json(task)
    else:
        say(f"The task {task['id']} is {_state(task)}.")


def _state(task: dict[str, Any]) -> str:
    if task["status"] == "open":
        return "ready" if task["ready"] else "not ready"
    return f"claimed by {task['claimed_by']}" if task["status"] == "claimed" else task["status"].replace("_", " ")


def _remark(line: str) -> None:
    typer.echo(one_line(line), err=True)
