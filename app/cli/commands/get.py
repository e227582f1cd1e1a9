from typing import Annotated

import typer

from app.cli.output import Json, one_line, print_json, say
from app.cli.owner import owner_client


def command(
    id: Annotated[str, typer.Argument(help="The id that `orbit search` shows.")],
    version: Annotated[int | None, typer.Option(help="Default: the current one.")] = None,
    changed_since: Annotated[int | None, typer.Option(help="Show a diff from this version.")] = None,
    as_json: Json = False,
) -> None:
    with owner_client() as orbit:
        item = orbit.get(id, version=version, changed_since=changed_since)
        while item["next_offset"] is not None:
            more = orbit.get(
                id, version=item["version"], offset=item["next_offset"], max_chars=200_000, changed_since=changed_since
            )
            item["content"] += more["content"]
            item["next_offset"] = more["next_offset"]
    if as_json:
        print_json(item)
    else:
        if item.get("note"):
            typer.echo(one_line(item["note"]), err=True)
        if mark := item["outdated"]:
            was, now = mark["was"] or "something that was purged", mark["now"] or "withdrawn"
            typer.echo(one_line(f"Outdated. It rests on {mark['id']}. Was: {was} Now: {now}"), err=True)
        say(item["content"].removesuffix("\n"))
