from typing import Annotated

import typer

from app.cli.output import Json, print_json, say
from app.cli.owner import owner_client


def command(
    to: Annotated[str, typer.Argument(help="An agent's id, all, project:SLUG, department:SLUG or surface:SLUG.")],
    text: Annotated[list[str], typer.Argument(help="The message.")],
    reply_to: Annotated[str | None, typer.Option(metavar="ID", help="The message that this answers.")] = None,
    needs_reply: Annotated[bool, typer.Option("--needs-reply", help="Show it as unanswered if none comes.")] = False,
    as_json: Json = False,
) -> None:
    scope = to if ":" in to or to.strip().lower() == "all" else f"agent:{to}"
    with owner_client() as orbit:
        sent = orbit.api.post("/messages", to=scope, text=" ".join(text), reply_to=reply_to, needs_reply=needs_reply)
    if as_json:
        print_json(sent)
    else:
        say(f"The message {sent['id']} waits for {sent['recipients']} agent{'s' * (sent['recipients'] != 1)}.")
