import json
from typing import Annotated, Any

import typer

from app.cli.output import CommandError, Json, local_time, one_line, print_json, print_table, say
from app.cli.owner import owner_client, segment
from orbit_client import Orbit


def command(
    ref: Annotated[str | None, typer.Argument(help="The table. Without it, the tables are listed.")] = None,
    project: Annotated[str | None, typer.Option(help="Needed if several projects have this ref.")] = None,
    where: Annotated[str | None, typer.Option(metavar="JSON", help='Such as {"stage": "won"}.')] = None,
    order_by: Annotated[str | None, typer.Option(help="A column; -name descends.")] = None,
    group_by: Annotated[list[str] | None, typer.Option(help="A row for each value of this column. Repeatable.")] = None,
    aggregate: Annotated[str | None, typer.Option(metavar="JSON", help='Such as {"value": "sum"}.')] = None,
    changed_since: Annotated[int | None, typer.Option(help="Only the rows changed after this version.")] = None,
    limit: Annotated[int, typer.Option(help="How many rows to show.")] = 100,
    as_json: Json = False,
) -> None:
    if not ref and (where or order_by):
        raise CommandError("--where and --order-by are for one table, so give its ref too.")
    if not ref and (group_by or aggregate or changed_since):
        raise CommandError("--group-by, --aggregate and --changed-since are for one table, so give its ref too.")
    with owner_client() as orbit:
        if ref:
            query = {"project": project or _project_of(orbit, ref), "where": where, "order_by": order_by}
            query |= {"group_by": json.dumps(group_by) if group_by else None, "aggregate": aggregate}
            answer = orbit.api.get(f"/tables/{segment(ref)}/rows", limit=limit, changed_since=changed_since, **query)
        else:
            answer = {"items": list(orbit.api.items("/tables", project=project, limit=500))}
    if as_json:
        print_json(answer)
    elif ref:
        _show_rows(answer)
    else:
        rows = (
            (each["table_ref"], each["project"], each["row_count"], local_time(each["updated_at"]), each["title"])
            for each in answer["items"]
        )
        print_table(("TABLE", "PROJECT", "ROWS", "UPDATED", "TITLE"), rows, empty="There is no table.")


def _project_of(orbit: Orbit, ref: str) -> str | None:
    """None leaves it to the server, whose refusal names the projects that have the ref."""
    projects = [each["project"] for each in orbit.api.items("/tables", limit=500) if each["table_ref"] == ref]
    if len(projects) > 1:
        raise CommandError(f"Several projects have {ref}: {', '.join(sorted(projects))}. Name one with --project.")
    return projects[0] if projects else None


def _show_rows(page: dict[str, Any]) -> None:
    rows = ([_cell(row.get(column)) for column in page["columns"]] for row in page["rows"])
    print_table(page["columns"], rows, empty="No row matches.")
    if deleted := page.get("deleted"):
        say(f"Deleted: {', '.join(_cell(each) or '' for each in deleted)}")
    if page["total"] > len(page["rows"]):
        say(f"{len(page['rows']):,} of {page['total']:,} rows. Raise --limit to see more.")


def _cell(value: Any) -> str | None:
    if value is None:
        return None
    return one_line(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), 80)
