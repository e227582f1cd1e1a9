import json
from typing import Annotated, Any

import typer

from app.cli.output import CommandError, Json, one_line, print_json, print_table, say
from app.cli.owner import owner_client, segment

command = typer.Typer()

ItemId = Annotated[str, typer.Argument(metavar="ID", help="The item's id.")]


@command.callback(invoke_without_command=True)
def list_items(
    context: typer.Context,
    group: Annotated[str | None, typer.Option(help="needs_action, ready_to_file or recently_actioned.")] = None,
    agent: Annotated[str | None, typer.Option(help="Only this agent's.")] = None,
    limit: Annotated[int, typer.Option(help="At most 500 of each group.")] = 50,
    as_json: Json = False,
) -> None:
    if context.invoked_subcommand:
        return
    with owner_client() as orbit:
        groups = [group] if group else ["needs_action", "ready_to_file"]
        pages = [orbit.api.get("/inbox", group=each, agent_id=agent, limit=limit) for each in groups]
    items, more = [item for page in pages for item in page["items"]], any(page["next_cursor"] for page in pages)
    if as_json:
        print_json({"items": items, "more": more})
        return
    rows = (
        (item["id"], item["kind"], item["agent_id"], one_line(item["title"], 70), item["resolution"] or _choices(item))
        for item in items
    )
    print_table(("ID", "KIND", "AGENT", "TITLE", "RESOLUTION"), rows, empty="Nothing is waiting.")
    if more:
        say("There are more. Raise --limit to see them.")


@command.command()
def resolve(
    item_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="One item's id, or several.")],
    resolution: Annotated[str, typer.Argument(help="One of those that the list shows, such as approve.")],
    text: Annotated[str | None, typer.Option(help="The reply, or the reason that the agent is given.")] = None,
    option: Annotated[str | None, typer.Option(help="With answer: one of the ask's options.")] = None,
    draft: Annotated[str | None, typer.Option(help="With answer: the ask's draft, as you edited it.")] = None,
    project: Annotated[str | None, typer.Option(help="With approve: '*' ratifies for the whole workspace.")] = None,
    edits: Annotated[str | None, typer.Option(metavar="JSON", help="With approve: the fields to change first.")] = None,
    as_json: Json = False,
) -> None:
    """Resolve items. Of several, those that the resolution does not apply to stay open."""
    if len(item_ids) > 1:
        if project or edits or option or draft:
            raise CommandError("--project, --edits, --option and --draft are for one item at a time.")
        _resolve_several(item_ids, resolution, text, as_json)
        return
    try:
        changes = json.loads(edits) if edits else None
    except ValueError as error:
        raise CommandError(f'--edits is not JSON ({error}). It looks like {{"title": "New title"}}.') from None
    with owner_client() as orbit:
        path = f"/inbox/{segment(item_ids[0])}/resolve"
        item = orbit.api.post(
            path, resolution=resolution, text=text, project=project, edits=changes, option=option, draft=draft
        )
    _show(item, f"Resolved with {item['resolution']}", as_json)


@command.command()
def undo(item_id: ItemId, as_json: Json = False) -> None:
    """Take a resolution back."""
    with owner_client() as orbit:
        _show(orbit.api.post(f"/inbox/{segment(item_id)}/undo"), "Undone", as_json)


def _resolve_several(item_ids: list[str], resolution: str, text: str | None, as_json: bool) -> None:
    with owner_client() as orbit:
        outcome = orbit.api.post("/inbox/resolve", ids=item_ids, resolution=resolution, text=text)
    if as_json:
        print_json(outcome)
    else:
        say(outcome["summary"])
    if outcome["refused"]:
        raise CommandError(f"Not resolved: {', '.join(each['id'] for each in outcome['refused'])}")


def _choices(item: dict[str, Any]) -> str:
    if item["kind"] == "ask" and (options := item["detail"]["options"]):
        return f"answer --option {' / '.join(options)} | dismiss"
    return " | ".join(item["resolutions"])


def _show(item: dict[str, Any], outcome: str, as_json: bool) -> None:
    if as_json:
        print_json(item)
    else:
        say(f"{outcome}: {one_line(item['title'])}")
