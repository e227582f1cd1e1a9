from typing import Annotated

import typer

from app.cli.output import CommandError, Json, local_time, one_line, print_json, print_table, say
from app.cli.owner import owner_client, segment


def command(
    text: Annotated[
        list[str] | None, typer.Argument(help="The decision. Without it, the open ones are listed.")
    ] = None,
    scope: Annotated[
        str | None, typer.Option(help="all (default), agent:ID, project:SLUG, department:SLUG or surface:SLUG.")
    ] = None,
    rationale: Annotated[str | None, typer.Option(help="Why.")] = None,
    expires: Annotated[str | None, typer.Option(help="Its last day or moment, such as 2031-01-31.")] = None,
    done: Annotated[str | None, typer.Option(metavar="ID", help="End this decision as carried out.")] = None,
    close: Annotated[str | None, typer.Option(metavar="ID", help="End this decision as withdrawn.")] = None,
    as_json: Json = False,
) -> None:
    if sum(map(bool, (text, done, close))) > 1:
        raise CommandError("Give one of a decision's text, --done and --close.")
    if not text and (rationale or expires):
        raise CommandError("--rationale and --expires belong to a new decision, so give its text too.")
    with owner_client() as orbit:
        if text:
            answer = orbit.api.post(
                "/decisions", text=" ".join(text), scope=scope, rationale=rationale, expires_at=expires
            )
        elif ending := done or close:
            answer = orbit.api.patch(f"/decisions/{segment(ending)}", status="done" if done else "closed")
        else:
            answer = {"items": list(orbit.api.items("/decisions", status="open", scope=scope))}
    if as_json:
        print_json(answer)
    elif "items" in answer:
        rows = (
            (each["id"], each["scope"], each["author"], local_time(each["expires_at"]), one_line(each["text"], 100))
            for each in answer["items"]
        )
        print_table(("ID", "SCOPE", "BY", "EXPIRES", "DECISION"), rows, empty="No decision is open.")
    else:
        say(f"The decision {answer['id']} for {answer['scope']} is {answer['status']}.")
