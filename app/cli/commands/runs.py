from typing import Annotated, Any

import typer

from app.cli.output import Json, local_time, one_line, print_json, print_table, say
from app.cli.owner import owner_client, segment
from app.core.money import spend


def command(
    run_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Show this run, with its events.")] = None,
    agent: Annotated[str | None, typer.Option(help="Only this agent's.")] = None,
    project: Annotated[str | None, typer.Option(help="Only in this project.")] = None,
    status: Annotated[str | None, typer.Option(help="running, completed, failed or incomplete.")] = None,
    since: Annotated[str | None, typer.Option(help="Started on or after this day or time.")] = None,
    until: Annotated[str | None, typer.Option(help="Started on or before it.")] = None,
    limit: Annotated[int, typer.Option(help="At most 500.")] = 20,
    as_json: Json = False,
) -> None:
    filters = {"agent_id": agent, "project": project, "status": status, "since": since, "until": until}
    if run_id and any(filters.values()):
        raise typer.BadParameter("Give a run's id or filters, not both. For an agent's runs, use --agent.")
    with owner_client() as orbit:
        answer = orbit.api.get(f"/runs/{segment(run_id)}") if run_id else orbit.api.get("/runs", limit=limit, **filters)
    if as_json:
        print_json(answer)
    elif run_id:
        _show(answer)
    else:
        rows = ((*_facts(run), one_line(run["summary"] or run["task"] or "", 60)) for run in answer["items"])
        print_table((*_FACTS, "SUMMARY"), rows, empty="No run matches.")
        if answer["next_cursor"]:
            say("There are more. Raise --limit, or use --until.")


_FACTS = ("ID", "AGENT", "PROJECT", "STATUS", "STARTED", "COST")


def _facts(run: dict[str, Any]) -> tuple[str | None, ...]:
    cost = None if run["surface"] == "ping" else spend(run["cost_usd"])
    return run["id"], run["agent_id"], run["project"], run["status"], local_time(run["started_at"]), cost


def _show(run: dict[str, Any]) -> None:
    shipped = (("SHIPPED", f"{item['id']} {item['title']}") for item in run["shipped"])
    print_table(
        (), [*zip(_FACTS, _facts(run), strict=True), ("TASK", run["task"]), ("SUMMARY", run["summary"]), *shipped]
    )
    if run["events"]:
        say()
        print_table((), ((local_time(each["created_at"]), each["level"], each["message"]) for each in run["events"]))
    if run["events_cursor"]:
        say("The run has more events. Its page on the dashboard shows them.")
